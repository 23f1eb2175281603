"""The three networks that judge what the front end proposes on a ball. Only training and export import this."""

import math

import torch
from torch import Tensor, nn

from numbra.frontend.ball.digits import VIEW_COLUMNS, VIEW_ROWS
from numbra.frontend.ball.glyphs import FAN_ANGLES, FAN_RADII
from numbra.frontend.ball.judgement import JUDGE_OUTPUTS
from numbra.frontend.ball.outline import RING_ANGLES, RING_RADII
from numbra.model.layers import Dense, block, channels, dense, on_quads

NOISE_LEVELS = 3.0  # added to a patch's spread, so that a blank one stays blank


def _standardised(patches: Tensor, middle: Tensor) -> Tensor:
    """Return patches (N, C, H, W) with the level and spread of their middles taken out."""
    level = middle.mean((1, 2, 3), keepdim=True)
    return (patches - level) / ((middle - level).abs().mean((1, 2, 3), keepdim=True) + NOISE_LEVELS)


class _Around(nn.Module):
    """Mixes the features at each angle with those some steps round from it."""

    def __init__(self, angles: int, width: int, steps: tuple[int, ...]) -> None:
        super().__init__()
        self.steps = steps
        self.register_buffer("order", (torch.arange(angles)[:, None] + torch.tensor(steps)).flatten() % angles, False)
        self.mix, self.norm = nn.Linear(width * len(steps), width, bias=False), nn.BatchNorm1d(width)

    def forward(self, features: Tensor) -> Tensor:
        if self.training:  # the same, but with a far quicker gradient
            gathered = torch.cat([features.roll(-step, 1) for step in self.steps], 2)
        else:
            gathered = features.index_select(1, self.get_buffer("order"))
        mixed = dense(self.mix, self.norm, gathered.reshape(-1, self.mix.in_features))
        return features + mixed.reshape(-1, *features.shape[1:])


class PolarNet(nn.Module):
    """Maps patches (N, C, radius, angle) to outputs at every second angle. Turning the patch only turns the outputs."""

    def __init__(self, planes: int, radii: int, angles: int, width: int, outputs: int) -> None:
        super().__init__()
        self.local = nn.Sequential(*block(planes, 16, 5, 2, (2, 0)), *block(16, 32, 3, (2, 1), (1, 0)))
        self.join = Dense(32 * math.ceil(radii / 4), width)
        self.angles, self.width = angles // 2, width
        quarters, eighth = tuple(range(0, self.angles, self.angles // 4)), self.angles // 8
        near = (-eighth, -eighth // 2, 0, eighth // 2, eighth)
        self.around = nn.Sequential(*(_Around(self.angles, width, steps) for steps in (quarters, near, quarters)))
        self.head = nn.Linear(width, outputs)

    def forward(self, patches: Tensor) -> Tensor:
        local = self.local(torch.cat([patches[..., -4:], patches, patches[..., :3]], 3))
        local = local.transpose(1, 2).flatten(1, 2).transpose(1, 2)  # a row for each angle
        outputs: Tensor = self.head(self.around(self.join(local.flatten(0, 1)).reshape(-1, self.angles, self.width)))
        return outputs.float()


class OutlineNet(nn.Module):
    """Maps rings to (N, 5): a ball's logit, its centre's x and y in radii, its log radius, and its share in view."""

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        self.polar = PolarNet(3, len(RING_RADII), RING_ANGLES, channels(64, width), 3)
        turn = torch.arange(self.polar.angles) * (2 * math.pi / self.polar.angles)
        self.register_buffer(
            "harmonics", torch.stack([turn.cos(), turn.sin(), torch.full_like(turn, 0.5)], 1) / 16, False
        )

    def forward(self, rings: Tensor) -> Tensor:
        levels = rings.float().permute(0, 3, 1, 2).sqrt() * 16  # a limb is dim
        outputs = self.polar(_standardised(levels, levels[:, :, :12]))
        with torch.autocast(rings.device.type, enabled=False):
            fit = outputs[:, :, 1] @ self.get_buffer("harmonics")  # each angle says how far out its own edge is
        means = outputs.mean(1)
        return torch.cat([2 * means[:, :1], fit, means[:, 2:]], 1)


class FinderNet(nn.Module):
    """Maps fans to (N, 32, 5): a row for each direction in which a print's x axis may point.

    A row has the direction's logit, the logit that there is a print, the print's middle along and across the axis, and
    its log digit height. Lengths are in spans.
    """

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        self.polar = PolarNet(1, len(FAN_RADII), FAN_ANGLES, channels(48, width), 5)

    def forward(self, fans: Tensor) -> Tensor:
        levels = fans.float().unsqueeze(1)
        outputs: Tensor = self.polar(_standardised(levels, levels[:, :, :6]))
        return outputs


class JudgeNet(nn.Module):
    """Maps views (N, 56, 64) to the columns that `frontend.ball.judgement` names."""

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        few, more, most, joined = (channels(count, width) for count in (16, 32, 64, 144))
        steps = ((few, more, 2), (more, more, 1), (more, most, 2), (most, most, 1), (most, most, 2))
        blocks = (layer for inputs, outputs, stride in steps for layer in block(inputs, outputs, 3, stride, 1))
        self.features = nn.Sequential(*block(4, few, 3, 1, 1), *blocks, nn.Flatten())
        self.join = Dense(most * 4 * 4, joined)
        self.head = nn.Linear(joined, JUDGE_OUTPUTS)

    def forward(self, views: Tensor) -> Tensor:
        levels = views.float().unsqueeze(1)
        rows, columns = (slice(side // 2 - 12, side // 2 + 12) for side in (VIEW_ROWS, VIEW_COLUMNS))
        features = self.join(on_quads(self.features, _standardised(levels, levels[:, :, rows, columns])))
        with torch.autocast(views.device.type, enabled=False):
            outputs: Tensor = self.head(features.float())
        return outputs
