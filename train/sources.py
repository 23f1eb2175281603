"""Render pictures in numbered chunks, and cut from each the samples of every network that learns from it.

A chunk is kept on disk until the run ends, so that neither the next network nor a resumed run renders it again.
"""

import math
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from pathlib import Path

import numpy as np

from numbra.ball.locating import locate_prints
from numbra.datasets.ball.make import Make
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.samples import Samples
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.sudoku.samples import cell_samples
from numbra.datasets.training_set import glyph_crops
from numbra.files import replace_file
from numbra.frontend.arrays import Array
from numbra.model.networks import Networks
from numbra.parallel import in_parallel

Chunk = dict[str, Array]  # each kind of input by its name, and its labels by that name with "_labels"


class Source(IntEnum):
    GLYPHS = 0  # single glyphs under any wear and optics
    SCENES = 1
    SEARCHED_SCENES = 2  # in which the trained finder has looked for the prints
    GRIDS = 3
    JUDGED_GRIDS = 4  # fresh ones, as the cell network is too sure of those that it has learned


CHUNK = {Source.GLYPHS: 500, Source.GRIDS: 20, Source.JUDGED_GRIDS: 20, Source.SCENES: 25, Source.SEARCHED_SCENES: 25}
CROWDS = 0.45  # of the outline network's scenes


@dataclass(frozen=True)
class Renderer:
    """`wanted` says how many pictures of each source each network takes."""

    fonts: Fonts
    makes: tuple[Make, ...]
    seed: tuple[int, ...]
    wanted: Mapping[Source, Mapping[str, int]]
    folder: Path

    def count_chunks(self, source: Source, name: str) -> int:
        return math.ceil(self.wanted[source][name] / CHUNK[source])

    def chunks(self, source: Source, name: str, trained: Networks, workers: int) -> Generator[Chunk, None, None]:
        """Yield the chunks that a network takes. `trained` has the networks that come before it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return in_parallel(partial(self._kept, source, trained), self.count_chunks(source, name), workers, polite=True)

    def _kept(self, source: Source, trained: Networks, index: int) -> Chunk:
        path = self.folder / f"{source.name.lower()}-{index}.npz"
        if path.exists():
            with np.load(path) as stored:
                return dict(stored)
        names = {name for name in self.wanted[source] if index < self.count_chunks(source, name)}
        rng = np.random.default_rng([*self.seed, source, index])
        chunk = render_chunk(source, names, self.fonts, self.makes, trained, rng)
        with replace_file(path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **chunk)
        return chunk


def render_chunk(
    source: Source, names: set[str], fonts: Fonts, makes: tuple[Make, ...], trained: Networks, rng: np.random.Generator
) -> Chunk:
    """Return the samples that the networks of these names take from one chunk of pictures."""
    count = CHUNK[source]
    if source is Source.GLYPHS:
        crops, labels = glyph_crops(fonts, count, rng)
        return {"crops": crops, "crops_labels": labels}
    if source in (Source.GRIDS, Source.JUDGED_GRIDS):
        return cell_samples(fonts, count, rng, trained.cells if source is Source.JUDGED_GRIDS else None)
    samples = Samples(rng, partial(locate_prints, trained) if source is Source.SEARCHED_SCENES else None)
    mixture = Mixture(fonts, makes)
    for _ in range(count):
        is_crowd = "outline" in names and rng.random() < CROWDS
        scene = mixture.crowd(rng) if is_crowd else mixture.scene(rng)
        if "outline" in names:
            samples.add_outlines(scene)
        if names & {"finder", "judge"} and (scene.balls or not is_crowd):
            samples.add_prints(scene)
        if "digits" in names and not is_crowd:
            samples.add_crops(scene)
    return samples.arrays()


def stacked(chunks: list[Chunk]) -> Chunk:
    keys = {key for chunk in chunks for key in chunk}
    return {key: np.concatenate([chunk[key] for chunk in chunks if key in chunk]) for key in sorted(keys)}
