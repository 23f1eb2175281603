"""The cell network: one part looks at each cell of a Sudoku, and the other compares the cells of a page."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_unshuffle

from numbra.frontend.sudoku.content import CELL_OUTPUTS, FEATURES, Content, Role
from numbra.frontend.sudoku.patches import INK_LEVELS, PAPER_LEVEL
from numbra.model.parts import Parts, block

# The features by which two glyphs are compared, each with the difference that type shows from one cell to the next.
COMPARED = {"size": 0.05, "x": 0.05, "y": 0.05, "weight": 0.15, "depth": 0.2, "hue": 0.15, "tint": 0.1}
COMPARED |= {"ink": 0.08, "ink_blue": 0.06, "ink_red": 0.06, "paper": 0.15, "type": 3.0}
ROUNDS, PASSED = 2, 24  # after the first; and the learned features that cells pass to one another in each


class CellNet(nn.Module):
    """Maps patches (N, 36, 36) to the columns that `frontend.sudoku.content` names."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(*block(8, 16, 3, 1, 1), *block(16, 32, 3, 2, 1))
        self.fine = nn.Sequential(*block(32, 32, 3, 1, 1))
        self.gather = nn.Sequential(*block(32, 64, 3, 2, 1), *block(64, 64, 3, 1, 0), nn.Flatten())
        self.join = nn.Sequential(nn.Linear(64 * 3 * 3, 96, bias=False), nn.BatchNorm1d(96), nn.ReLU())
        self.head = nn.Linear(96, CELL_OUTPUTS)

    def forward(self, patches: Tensor) -> Tensor:
        ink = patches.float().unsqueeze(1) - PAPER_LEVEL
        own = ink[:, :, 9:-9, 9:-9].abs().amax((2, 3), keepdim=True) + 8  # faint pencil is seen at full contrast too
        planes = pixel_unshuffle(torch.cat([ink / INK_LEVELS, (ink / own).clamp(-1.5, 1.5)], 1), 2)
        features = self.stem(planes.contiguous(memory_format=torch.channels_last))
        features = self.join(self.gather(features + self.fine(features)))
        with torch.autocast(patches.device.type, enabled=False):
            outputs: Tensor = self.head(features.float())
        return outputs


def _small_net(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)
    )


def _mean(weights: Tensor, values: Tensor) -> Tensor:
    return weights @ values / (weights.sum(2, keepdim=True) + 0.1)


def _squashed(values: Tensor) -> Tensor:
    return values / (1 + values.abs() / 4)


class PageNet(nn.Module):
    """Maps pages' tables (N, cells, columns) to the logit of each cell's `Role`.

    It weighs how alike every two glyphs are, and so compares each glyph's own kind with the others. Then it compares
    each glyph with the givens that it has found near it.
    """

    def __init__(self) -> None:
        super().__init__()
        count = len(COMPARED)
        self.register_buffer("units", torch.tensor(list(COMPARED.values())), False)
        self.pair = nn.Sequential(nn.Linear(count + 6, 16), nn.ReLU(), nn.Linear(16, 1))
        self.first = _small_net(len(Content) + 2 * count + 21, 64, len(Role) + PASSED)
        self.again = _small_net(len(Content) + 2 * count + 18 + 4 * (len(Role) + PASSED), 64, len(Role) + PASSED)

    def forward(self, tables: Tensor) -> Tensor:
        return self.weigh(tables)[0][-1]

    def weigh(self, tables: Tensor) -> tuple[list[Tensor], Tensor]:
        """Return the roles' logits after each round, and the logit that each two glyphs are of one kind."""
        named = {name: tables[:, :, column] for column, name in enumerate(FEATURES)}
        contents, there = torch.log(tables.narrow(2, 0, len(Content)) + 1e-4) / 5, (named["digit"] > 0).float()
        named["type"] = 5 * (contents[:, :, Content.PRINTED] - contents[:, :, Content.WRITTEN])
        measures = torch.stack([named[name] for name in COMPARED], 2) / self.get_buffer("units")
        down, across = (named[name][:, :, None] - named[name][:, None] for name in ("row", "column"))
        apart, cells = (down * down + across * across).sqrt() / 4, 9 * named["row"] + named["column"]
        others, is_digit = (apart > 0) * there[:, None], named["printed"] + named["written"]
        opposite = (cells[:, :, None] + cells[:, None] == 80) * there[:, :, None] * there[:, None]
        theme = torch.stack([named["flat"], named["dark_theme"]], 2)
        same = (named["digit"][:, :, None] == named["digit"][:, None]) * others
        shapes = tables.narrow(2, len(FEATURES), tables.shape[1])
        twins = same * (shapes != 0) * -torch.log(1.01 - shapes.clamp(max=1)) / 2

        kinds = named["type"][:, :, None].minimum(named["type"][:, None]) / 5
        context = [
            apart,
            same,
            twins,
            kinds,
            *(flag[:, :, None].expand_as(same) for flag in theme.unbind(2)),
        ]
        gaps = _squashed(measures[:, :, None] - measures[:, None]).abs()
        pair_logits = self.pair(torch.cat([gaps, torch.stack(context, 3)], 3))[..., 0]
        alike, present = pair_logits.sigmoid(), is_digit[:, None] * others
        own_kind, other_kinds = alike * present, (1 - alike) * present
        style = torch.stack([named["type"] / 5, (named["ink_blue"] ** 2 + named["ink_red"] ** 2).sqrt() * 4], 2)
        unlike = _mean(other_kinds, measures) - _mean(own_kind + 0.5 * (apart == 0) * there[:, None], measures)
        size = own_kind.sum(2) + 0.5
        telling = [(own_kind * (1 - same)).amax(2), (other_kinds * same).amax(2)]  # that its kind is no highlight
        counted = [
            size / 20,
            size.log() / 2,
            (other_kinds.sum(2) + 0.5).log() / 2,
            (other_kinds * named["printed"][:, None]).sum(2) / 20,
            (own_kind * same).sum(2) / size,  # apps recolour every copy of the chosen digit
            *telling,
            (own_kind * (own_kind @ opposite)).sum(2) / size,  # most puzzles keep their pattern under a half turn
            (own_kind * twins).sum(2) / ((own_kind * same).sum(2) + 0.3),  # type repeats itself, and a hand does not
        ]
        page = _mean(others, torch.stack([3 * named["notes"], 5 * named["shade"].abs()], 2))  # apps have more of both
        own = torch.cat([page, contents, theme, torch.stack([named["shade"], named["depth"], named["size"]], 2)], 2)
        unlike = _squashed(unlike) * (other_kinds.sum(2, keepdim=True) / 2).clamp(max=1)
        against_own = _squashed(measures - _mean(own_kind, measures))
        styles = [_mean(own_kind, style), _mean(other_kinds, style), named["type"][:, :, None] / 5]
        state = self.first(torch.cat([own, unlike, against_own, *styles, torch.stack(counted, 2)], 2))
        rounds = [state[:, :, : len(Role)]]

        for _ in range(ROUNDS):
            roles = rounds[-1].softmax(2) * there[:, :, None]
            given = roles[:, :, Role.GIVEN]
            givens, count = given[:, None] * others, given.sum(1, keepdim=True) + 0.5
            off = measures - _mean(givens * torch.exp(-3 * apart), measures)
            spread = _mean(givens, off.abs()) + 0.15
            facing = (opposite @ given[:, :, None])[:, :, 0]
            symmetry = (given * facing).sum(1, keepdim=True) / count
            counted = [
                (givens * alike).sum(2) / count,
                (givens * pair_logits.clamp(-8, 8)).sum(2) / count / 4,
                (givens * twins).amax(2),
                (givens * same).amax(2),
                (givens * twins).amax(2).mul(given).sum(1, keepdim=True).expand_as(given) / count,
                (count / 15 - 2).expand_as(given),
                ((roles[:, :, Role.WRITTEN] + roles[:, :, Role.TYPED]).sum(1, keepdim=True) + 0.5)
                .log()
                .expand_as(given)
                / 2,
                symmetry.expand_as(given),
                (2 * facing - 1) * symmetry**4 * (cells != 40),
                *telling,
            ]
            said = _squashed(state)
            heard = [said, *(_mean(group, said) for group in (own_kind * alike**3, other_kinds, givens))]
            seen = [own, _squashed(off), _squashed(off / spread).abs()]
            state = state + self.again(torch.cat([*seen, *heard, torch.stack(counted, 2)], 2))
            rounds.append(state[:, :, : len(Role)])
        return rounds, pair_logits


class CellNetwork(Parts):
    NAME = "cells"

    def __init__(self) -> None:
        super().__init__({"cells": CellNet(), "pages": PageNet()})
