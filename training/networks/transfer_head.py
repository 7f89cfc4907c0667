"""The fitted part of the `best` method: mask transfer on DINOv2 tokens, then an edge stage."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.graphs.dinov2 import TOKEN_WIDTH
from training.networks.layers import EdgeStage, GlobalAttention, Merge, dense, separable
from training.networks.mobilenet import MobileNet, normalised

WIDTH = 128
PROTOTYPES = 192
# A window is a patch and half a patch around it, and its mask has two cells to a patch side.
WINDOW_CELLS = 4
WINDOWS_PER_CELL = 4
MASK_LOGIT_SCALE = 6.0


class MaskTransfer(nn.Module):
    """Matches each patch's window to prototypes, and averages their masks where windows overlap."""

    def __init__(self) -> None:
        super().__init__()
        self.likeness = nn.Conv2d(WIDTH, PROTOTYPES, 1)
        # Prototypes start as straight outlines at random places, or as all subject or background.
        places = torch.linspace(-1, 1, WINDOW_CELLS)
        across, down, level = torch.randn(3, PROTOTYPES, 1, 1, 1)
        outlines = (across * places + down * places[:, None] + 2 * level).tanh()
        self.mask_logits = nn.Parameter(outlines)

    def forward(self, descriptors: Tensor) -> Tensor:
        """Logits at twice the resolution of the patches."""
        matches = self.likeness(descriptors).softmax(1)
        # A ring of repeated windows gives the cells at the frame four windows too.
        ringed = functional.pad(matches, (1, 1, 1, 1), mode="replicate")
        placed = functional.conv_transpose2d(ringed, self.mask_logits, stride=2, padding=3)
        return placed * (MASK_LOGIT_SCALE / WINDOWS_PER_CELL)


class TransferHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patch = nn.Linear(TOKEN_WIDTH, WIDTH)
        self.whole_photo = nn.Linear(TOKEN_WIDTH, WIDTH, bias=False)
        nn.init.zeros_(self.whole_photo.weight)
        self.describe = nn.Sequential(
            GlobalAttention(WIDTH, key_stride=2),
            GlobalAttention(WIDTH, key_stride=2),
            separable(WIDTH, WIDTH),
        )
        self.transfer = MaskTransfer()
        self.early_layers = MobileNet(stages=3, frozen=3)
        self.to_stride8 = Merge(WIDTH, 40 + 1, 40, nn.Sequential(separable(40, 40), dense(40, 32)))
        self.edges = EdgeStage(32)

    def descriptors(self, class_token: Tensor, patches: Tensor) -> Tensor:
        """From NxC and NxRowsxColumnsxC tokens to a descriptor of each patch's window."""
        whole = self.whole_photo(class_token)[:, None, None] / 4
        descriptors: Tensor = self.describe((self.patch(patches) + whole).permute(0, 3, 1, 2))
        return descriptors

    def with_edges(self, descriptors: Tensor, transferred: Tensor, photo: Tensor) -> Tensor:
        """Logits at stride 2 of a photo with `EDGE_PIXELS_PER_PATCH` pixels to a patch side."""
        stride2, stride4, stride8 = self.early_layers(normalised(photo))
        hints = torch.cat([stride8, 4 * (transferred / 2).tanh()], 1)
        correction = self.edges(self.to_stride8(descriptors, hints), stride4, stride2)
        return functional.interpolate(transferred, scale_factor=4.0, mode="bilinear") + correction

    def forward(self, class_token: Tensor, patches: Tensor, photo: Tensor) -> Tensor:
        descriptors = self.descriptors(class_token, patches)
        return self.with_edges(descriptors, self.transfer(descriptors), photo)
