"""Turn a user's labelled pictures into what the networks learn from, and hold some out."""

import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from numbra.ball.evidence import Judged
from numbra.ball.method import Method, shipped_method
from numbra.ball.pipeline import trace_ball
from numbra.datasets.ball.samples import Samples
from numbra.datasets.ball.truth import UNLABELLED, TruePrint
from numbra.datasets.labels import Case, load_folder
from numbra.errors import ImageError, LabelError
from numbra.evaluation.harvest import harvest
from numbra.frontend.arrays import Grey
from numbra.frontend.ball.digits import cut_digits, flat_ink
from numbra.frontend.ball.judgement import NO_TENS, TENS, UNITS, Kind
from numbra.frontend.ball.sphere import Pose, Sphere
from numbra.frontend.crop import stack_crops
from numbra.model.cnn import OnnxRecognizer
from numbra.model.networks import Networks
from numbra.numbers import half_turned
from numbra.parallel import in_parallel
from numbra.progress import Progress
from numbra.train.sources import Chunk, stacked

HELD_OUT_ONE_IN = 5
LEAST_USABLE = 0.3  # the share of the pictures that must give a print
MAX_TILT_DEG = 62
LEAST_FIT = 0.1  # how well, from 0 to 1, a print's digits must fit the label; junk fits any digit less
CLEARER = 2.5  # how many times better one way up must fit than the other
MOST_VIEWS, ALL_VIEWS = 40, 40_000  # cut from one print, and from a whole folder
CUTS = 6  # of each digit, from slightly different poses


@dataclass(frozen=True)
class Found:
    """What one picture gave, or the `cause` for which it gave nothing."""

    samples: Chunk = field(default_factory=dict)
    cause: str | None = None


@dataclass(frozen=True)
class Real:
    """The samples of each side of a folder, and the hashes of all its pictures and of the held-out ones."""

    folder: Path | None = None
    training: Chunk = field(default_factory=dict)
    validation: Chunk = field(default_factory=dict)
    pictures: tuple[str, ...] = ()
    held_out: tuple[str, ...] = ()


def held_out_labels(cases: list[Case]) -> set[str]:
    """Return a fifth of the labels, so that all looks at one ball or puzzle stay on one side."""
    labels = sorted({case.label for case in cases}, key=lambda label: zlib.crc32(label.encode()))
    return set(labels[: len(labels) // HELD_OUT_ONE_IN])


def gather_real(folder: Path, progress: Progress, method: Method | None = None) -> Real:
    """Say how many pictures are usable, and stop with the cause if few are."""
    labelled, method = load_folder(folder), replace(method or shipped_method(), exhaustive=True)
    cases = [case for case in labelled.cases if case.label]
    views = min(MOST_VIEWS, ALL_VIEWS // (2 * len(cases) + 1) + 1)

    def cut(index: int) -> Found:
        try:
            if not labelled.sudoku:
                return _from_ball(cases[index], method, views, np.random.default_rng(index))
            cut = harvest(cases[index], True, [method.recognizer])
            if not cut.crops:
                return Found(cause="no grid like the label's was found")
            return Found(_crop_samples(cut.crops, cut.digits))
        except ImageError as error:
            return Found(cause=str(error))

    found = list(progress.track(in_parallel(cut, len(cases)), "Cutting digits", len(cases)))
    causes = Counter(each.cause for each in found if each.cause)
    usable, what = len(cases) - causes.total(), "givens" if labelled.sudoku else "prints"
    count = f"{usable} of {len(cases)} labelled pictures gave usable {what}"
    why = "".join(f"; {times} did not, as {cause}" for cause, times in causes.most_common(3))
    if not usable or usable < LEAST_USABLE * len(cases):
        advice = "Check the labels, or first teach a make file and fonts that look like them, without --real"
        raise LabelError(f"{folder}: only {count}{why}. {advice}")
    progress.note(f"{count}{why}.")

    held_out = held_out_labels(cases)
    training = stacked([each.samples for case, each in zip(cases, found, strict=True) if case.label not in held_out])
    validation = stacked([each.samples for case, each in zip(cases, found, strict=True) if case.label in held_out])
    pictures = {mark for case in cases for mark in case.fingerprints()}
    unseen = {mark for case in cases if case.label in held_out for mark in case.fingerprints()}
    return Real(folder, training, validation, tuple(sorted(pictures)), tuple(sorted(unseen)))


def cut_again(real: Real, trained: Networks, progress: Progress) -> Real:
    """Return the samples that a CNN finds which has just learned from them: more prints then fit their labels."""
    if not real.folder or "views" not in real.training:
        return real
    progress.note("Cutting the pictures again, with what the CNN has learned.")
    recognizer = OnnxRecognizer()
    recognizer.networks = trained
    try:
        return gather_real(real.folder, progress, replace(shipped_method(), recognizer=recognizer))
    except LabelError:  # a short run from random weights knows less than the shipped CNN
        return real


def _crop_samples(crops: list[Grey], digits: list[int]) -> Chunk:
    return {"crops": stack_crops(crops), "crops_labels": np.array(digits)}


def _from_ball(case: Case, method: Method, views: int, rng: np.random.Generator) -> Found:
    trace = trace_ball(list(case.paths), method)
    if not trace.view:
        return Found(cause=trace.reading.reason)
    sphere, near = trace.view.sphere, [seen.judged for seen in trace.view.prints]
    near = [judged for judged in near if judged.is_print and judged.pose.tilt_deg < MAX_TILT_DEG]
    if not (prints := [true for judged in near if (true := _as_labelled(sphere, judged, case.label, method))]):
        return Found(cause="no print on the ball fits its label" if near else "no print was found on the ball")
    crops: list[Grey] = []
    digits: list[int] = []
    samples = Samples(rng)
    samples.add_known(sphere, prints, views)
    for true in prints:
        for shift, change in [(0j, 0j), *rng.normal(0, 0.025, (CUTS - 1, 4)).view(complex).tolist()]:
            crops += cut_digits(flat_ink(sphere, true.pose.moved(shift, change), true.light), true.spans)
            digits += map(int, true.text)
    return Found(samples.arrays() | _crop_samples(crops, digits))


def _as_labelled(sphere: Sphere, judged: Judged, label: str, method: Method) -> TruePrint | None:
    """Return a print the way up in which it shows the label, if it does so clearly in one."""
    offers = []
    for way in (0, 1):
        pose, spans = Pose(judged.pose.centre, judged.pose.size * (-1) ** way), judged.spans(way)
        if len(text := label.zfill(len(spans))) != len(spans):
            continue
        digits, tens, units = list(map(int, text)), judged.classes[way, TENS], judged.classes[way, UNITS]
        scores = method.recognizer.score(stack_crops(cut_digits(flat_ink(sphere, pose, judged.light), spans))).classes
        by_recognizer = (scores[:, :10] + 1e-4) / (scores[:, :10] + 1e-4).sum(1, keepdims=True)
        by_judge = [tens[digits[0]] / (1 - tens[NO_TENS] + 1e-6), units[digits[-1]]][-len(digits) :]
        fits = (by_recognizer[np.arange(len(digits)), digits] + by_judge) / 2
        true = TruePrint(pose, tuple(spans), text, Kind.NUMBER, None, UNLABELLED, judged.light, False, (1,))
        offers.append((float(np.prod(fits) ** (1 / len(digits))), true))
    if not offers:
        return None
    (fit, best), *others = sorted(offers, key=lambda offer: -offer[0])
    clear = all(fit > CLEARER * other for other, _ in others) or half_turned(best.text) == best.text
    return best if fit > LEAST_FIT and clear else None
