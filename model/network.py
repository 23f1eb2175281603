"""The CNN. Only training and export import this module, as it needs torch."""

from torch import Tensor, nn

from numbra.frontend.classes import CLASSES
from numbra.model.layers import block, channels


class DigitNet(nn.Module):
    """Maps crops (N, 46, 30), with levels from 0 to 255, to logits (N, 12). It strides early to stay fast."""

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        few, more, most, joined = (channels(count, width) for count in (16, 32, 64, 80))
        steps = ((few, more, 2), (more, more, 1), (more, most, 2), (most, most, 1))
        blocks = (layer for inputs, outputs, stride in steps for layer in block(inputs, outputs, 3, stride, 1))
        self.features = nn.Sequential(*block(1, few, 5, 2, 2), *blocks)
        self.head = nn.Sequential(
            nn.Flatten(), nn.Linear(most * 6 * 4, joined), nn.ReLU(), nn.Linear(joined, len(CLASSES))
        )

    def forward(self, crops: Tensor) -> Tensor:
        logits: Tensor = self.head(self.features(crops.unsqueeze(1).float() / 255))
        return logits
