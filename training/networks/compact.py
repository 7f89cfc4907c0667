"""The network of the `fast` method: MobileNetV3, global attention and a light decoder."""

from torch import Tensor, nn

from training.networks.layers import EdgeStage, GlobalAttention, Merge, dense, pointwise, separable
from training.networks.mobilenet import MobileNet, normalised

TEACHER_WIDTH = 64


class CompactNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = MobileNet(stages=6, frozen=3)
        self.context = nn.Sequential(
            pointwise(160, 160), GlobalAttention(160), GlobalAttention(160)
        )
        self.to_stride16 = Merge(
            160, 112, 128, nn.Sequential(separable(128, 128), separable(128, 96))
        )
        self.to_stride8 = Merge(96, 40, 48, nn.Sequential(separable(48, 48), dense(48, 48)))
        self.edges = EdgeStage(48)
        self.coarse_logits = nn.Conv2d(96, 1, 1)
        self.imitation = Merge(160, 112, 192, nn.Conv2d(192, TEACHER_WIDTH, 1))

    def _decode(self, features: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        stride2, stride4, stride8, _, stride16, stride32 = features
        context = self.context(stride32)
        coarse = self.to_stride16(context, stride16)
        return self.edges(self.to_stride8(coarse, stride8), stride4, stride2), coarse, context

    def forward(self, photo: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits at strides 2 and 16, and a guess at DINOv2's features."""
        features = self.backbone(normalised(photo))
        logits, coarse, context = self._decode(features)
        return logits, self.coarse_logits(coarse), self.imitation(context, features[4])


class ShippedCompactNetwork(CompactNetwork):
    """Without the heads that only serve training, and with the features that `learn` uses."""

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        features = self.backbone(normalised(photo))
        return self._decode(features)[0], *(features[stage] for stage in (1, 2, 4, 5))
