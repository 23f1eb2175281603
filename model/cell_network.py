"""The two networks for Sudoku: one looks at each cell, and the other compares the cells of a page."""

import torch
from torch import Tensor, nn

from numbra.frontend.sudoku.content import CELL_OUTPUTS, FEATURES, Content, Role
from numbra.frontend.sudoku.patches import INK_LEVELS, PAPER_LEVEL
from numbra.model.layers import Dense, block, channels, on_quads

# The features by which two glyphs are compared, each with the difference that type shows from one cell to the next.
COMPARED = {"size": 0.05, "x": 0.05, "y": 0.05, "weight": 0.15, "depth": 0.2, "hue": 0.15, "tint": 0.1}
COMPARED |= {"ink": 0.08, "ink_blue": 0.06, "ink_red": 0.06, "paper": 0.15, "type": 3.0}
ROUNDS, PASSED = 2, 24  # after the first; and the learned features that cells pass to one another in each


class CellNet(nn.Module):
    """Maps patches (N, 36, 36) to the columns that `frontend.sudoku.content` names."""

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        few, more, most, joined = (channels(count, width) for count in (16, 32, 64, 96))
        self.stem = nn.Sequential(*block(8, few, 3, 1, 1), *block(few, more, 3, 2, 1))
        self.fine = nn.Sequential(*block(more, more, 3, 1, 1))
        self.gather = nn.Sequential(*block(more, most, 3, 2, 1), *block(most, most, 3, 1, 0), nn.Flatten())
        self.join = Dense(most * 3 * 3, joined)
        self.head = nn.Linear(joined, CELL_OUTPUTS)

    def forward(self, patches: Tensor) -> Tensor:
        ink = patches.float().unsqueeze(1) - PAPER_LEVEL
        own = ink[:, :, 9:-9, 9:-9].abs().amax((2, 3), keepdim=True) + 8  # faint pencil is seen at full contrast too
        features = on_quads(self.stem, torch.cat([ink / INK_LEVELS, (ink / own).clamp(-1.5, 1.5)], 1))
        features = self.join(self.gather(features + self.fine(features)))
        with torch.autocast(patches.device.type, enabled=False):
            outputs: Tensor = self.head(features.float())
        return outputs


def _small_net(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)
    )


def _columns(tables: Tensor, count: int) -> list[Tensor]:
    return [tables.narrow(2, column, 1) for column in range(count)]


def _sum(pairs: Tensor) -> Tensor:
    return pairs.sum(2, keepdim=True)


def _most(pairs: Tensor) -> Tensor:
    return pairs.amax(2, keepdim=True)


def _mean(weights: Tensor, values: Tensor) -> Tensor:
    return weights @ values / (_sum(weights) + 0.1)


def _squashed(values: Tensor) -> Tensor:
    return values / (1 + values.abs() / 4)


class PageNet(nn.Module):
    """Maps pages' tables (N, cells, columns) to the logit of each cell's `Role`.

    It weighs how alike every two glyphs are, and so compares each glyph's own kind with the others. Then it compares
    each glyph with the givens that it has found near it.
    """

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        count, hidden = len(COMPARED), channels(64, width)
        self.register_buffer("units", torch.tensor(list(COMPARED.values())), False)
        self.pair = nn.Sequential(nn.Linear(count + 6, 16), nn.ReLU(), nn.Linear(16, 1))
        self.first = _small_net(len(Content) + 2 * count + 21, hidden, len(Role) + PASSED)
        self.again = _small_net(len(Content) + 2 * count + 18 + 4 * (len(Role) + PASSED), hidden, len(Role) + PASSED)

    def forward(self, tables: Tensor) -> Tensor:
        return self.weigh(tables)[0][-1]

    def weigh(self, tables: Tensor) -> tuple[list[Tensor], Tensor]:
        """Return the roles' logits after each round, and the logit that each two glyphs are of one kind."""
        # Each measure is a column (N, cells, 1), and its transpose is the same measure of the other glyph of a pair.
        named = dict(zip(FEATURES, _columns(tables, len(FEATURES)), strict=True))
        contents, there = torch.log(tables.narrow(2, 0, len(Content)) + 1e-4) / 5, (named["digit"] > 0).float()
        typeness = contents.narrow(2, Content.PRINTED, 1) - contents.narrow(2, Content.WRITTEN, 1)
        named["type"] = 5 * typeness
        measures = torch.cat([named[name] for name in COMPARED], 2) / self.get_buffer("units")
        down, across = (named[name] - named[name].mT for name in ("row", "column"))
        apart, cells = (down * down + across * across).sqrt() / 4, 9 * named["row"] + named["column"]
        others, is_digit = (apart > 0) * there.mT, named["printed"] + named["written"]
        opposite = (cells + cells.mT == 80) * there * there.mT
        theme = [named["flat"], named["dark_theme"]]
        same = (named["digit"] == named["digit"].mT) * others
        shapes = tables.narrow(2, len(FEATURES), tables.shape[1])
        twins = same * (shapes != 0) * torch.log(1.01 - shapes.clamp(max=1)) / -2

        context = [apart, same, twins, typeness.minimum(typeness.mT), *(flag.expand_as(same) for flag in theme)]
        gaps = _squashed((measures[:, :, None] - measures[:, None]).abs())
        pair_logits = self.pair(torch.cat([gaps, torch.stack(context, 3)], 3)).squeeze(3)
        alike, present = pair_logits.sigmoid(), is_digit.mT * others
        own_kind, other_kinds = alike * present, (1 - alike) * present
        style = torch.cat([typeness, (named["ink_blue"] ** 2 + named["ink_red"] ** 2).sqrt() * 4], 2)
        unlike = _mean(other_kinds, measures) - _mean(own_kind + 0.5 * (apart == 0) * there.mT, measures)
        size, copies = _sum(own_kind) + 0.5, _sum(own_kind * same)
        telling = [_most(own_kind * (1 - same)), _most(other_kinds * same)]  # that its kind is no highlight
        counted = [
            size / 20,
            size.log() / 2,
            (_sum(other_kinds) + 0.5).log() / 2,
            other_kinds @ named["printed"] / 20,
            copies / size,  # apps recolour every copy of the chosen digit
            *telling,
            _sum(own_kind * (own_kind @ opposite)) / size,  # most puzzles keep their pattern under a half turn
            _sum(own_kind * twins) / (copies + 0.3),  # type repeats itself, and a hand does not
        ]
        page = _mean(others, torch.cat([3 * named["notes"], 5 * named["shade"].abs()], 2))  # apps have more of both
        own = [page, contents, *theme, named["shade"], named["depth"], named["size"]]
        unlike = _squashed(unlike) * (_sum(other_kinds) / 2).clamp(max=1)
        against_own = _squashed(measures - _mean(own_kind, measures))
        styles = [_mean(own_kind, style), _mean(other_kinds, style), typeness]
        state = self.first(torch.cat([*own, unlike, against_own, *styles, *counted], 2))
        rounds = [state.narrow(2, 0, len(Role))]
        bounded = pair_logits.clamp(-8, 8)  # only once: onnxscript's optimiser breaks on two clamps of one value

        for _ in range(ROUNDS):
            roles = _columns(rounds[-1].softmax(2) * there, len(Role))
            given, entries = roles[Role.GIVEN], (roles[Role.WRITTEN] + roles[Role.TYPED]).sum(1, keepdim=True)
            givens, count = given.mT * others, given.sum(1, keepdim=True) + 0.5
            off = measures - _mean(givens * torch.exp(-3 * apart), measures)
            spread, facing, twin = _mean(givens, off.abs()) + 0.15, opposite @ given, _most(givens * twins)
            symmetry = given.mT @ facing / count
            of_page = torch.cat([given.mT @ twin / count, count / 15 - 2, (entries + 0.5).log() / 2, symmetry], 2)
            counted = [
                _sum(givens * alike) / count,
                _sum(givens * bounded) / count / 4,
                twin,
                _most(givens * same),
                of_page.expand(-1, given.shape[1], -1),
                (2 * facing - 1) * symmetry**4 * (cells != 40),
                *telling,
            ]
            said = _squashed(state)
            heard = [said, *(_mean(group, said) for group in (own_kind * alike**3, other_kinds, givens))]
            seen = [*own, _squashed(off), _squashed(off.abs() / spread)]
            state = state + self.again(torch.cat([*seen, *heard, *counted], 2))
            rounds.append(state.narrow(2, 0, len(Role)))
        return rounds, pair_logits
