"""The two networks of the detail stage."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from popout.detail.evidence import COARSE, PLANES
from training.networks.layers import doubled


class Residual(nn.Conv2d):
    def __init__(self, width: int) -> None:
        super().__init__(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return (x + super().forward(x)).relu()


class UNet(nn.Module):
    """Features at stride 2. Dense 3x3 convolutions without norms are what a CPU does best."""

    def __init__(self, planes: int, widths: tuple[int, ...], depths: tuple[int, ...]) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(before, width, 2, stride=2),
                nn.ReLU(inplace=True),
                *(Residual(width) for _ in range(depth)),
            )
            for (before, width), depth in zip(
                itertools.pairwise((planes, *widths)), depths, strict=True
            )
        )
        self.narrow = nn.ModuleList(
            nn.Conv2d(wide, narrow, 1) for narrow, wide in itertools.pairwise(widths)
        )
        self.up = nn.ModuleList(Residual(width) for width in widths[:-1])

    def forward(self, x: Tensor) -> Tensor:
        skips = [x := stage(x) for stage in self.down][:-1]
        for skip, narrow, up in reversed(list(zip(skips, self.narrow, self.up, strict=True))):
            x = up(skip + doubled(narrow(x)))
        return x


def _centred(planes: Tensor) -> Tensor:
    return planes.permute(0, 3, 1, 2).float() * (1 / 48) - 128 / 48


class DetailNetwork(nn.Module):
    """From planes of evidence, with sides that are multiples of 32, to the logits of alpha."""

    def __init__(self) -> None:
        super().__init__()
        self.features = UNet(PLANES, (24, 40, 64, 96, 128), (1, 1, 2, 2, 2))
        self.logits = nn.Conv2d(24, 4, 1)

    def forward(self, planes: Tensor) -> Tensor:
        x = _centred(planes)
        correction = functional.pixel_shuffle(self.logits(self.features(x)), 2)
        return x[:, COARSE : COARSE + 1] + 3 * correction


class EnlargingNetwork(nn.Module):
    """From RGB and an enlarged alpha, with sides that are multiples of 8, to a sharp alpha."""

    def __init__(self) -> None:
        super().__init__()
        self.features = UNet(4, (16, 24, 32), (1, 0, 1))
        self.correction = nn.Conv2d(16, 4, 1)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(self, planes: Tensor) -> Tensor:
        """The result may leave 0..1 a little."""
        correction = functional.pixel_shuffle(self.correction(self.features(_centred(planes))), 2)
        return torch.add(planes[:, None, :, :, 3].float() / 255, correction, alpha=0.5)


def alpha_loss(guess: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """For each crop, the absolute error of alpha and of its slopes."""
    error = guess - truth
    down = (error.diff(dim=1).abs() * weight[:, 1:]).mean((1, 2))
    across = (error.diff(dim=2).abs() * weight[:, :, 1:]).mean((1, 2))
    return (error.abs() * weight).mean((1, 2)) + down + across
