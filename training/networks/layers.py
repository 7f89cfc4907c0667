"""Building blocks shared by the two networks."""

from torch import Tensor, nn
from torch.nn import functional

HEAD_WIDTH = 32


def pointwise(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


def separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False),
        *pointwise(inputs, outputs),
        nn.ReLU(),
    )


def dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="bilinear")


class GlobalAttention(nn.Module):
    """A transformer block over a feature grid: what stands out depends on the whole photo.

    Keys and values are averaged over squares of `key_stride` cells.
    """

    def __init__(self, width: int, key_stride: int = 1) -> None:
        super().__init__()
        self.width, self.key_stride = width, key_stride
        self.heads = width // HEAD_WIDTH
        self.position = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        batch, _, rows, columns = x.shape
        tokens = (x + self.position(x)).flatten(2).transpose(1, 2)
        stacked = self.query_key_value(self.norm(tokens))
        queries, keys_and_values = stacked.split([self.width, 2 * self.width], dim=2)
        if self.key_stride > 1:
            grid = keys_and_values.reshape(batch, rows, columns, -1).permute(0, 3, 1, 2)
            pooled = functional.avg_pool2d(grid, self.key_stride, ceil_mode=True)
            keys_and_values = pooled.flatten(2).transpose(1, 2)
        query, key, value = (
            part.reshape(batch, -1, self.heads, HEAD_WIDTH).transpose(1, 2)
            for part in (queries, *keys_and_values.split(self.width, dim=2))
        )
        gathered = (query * HEAD_WIDTH**-0.5 @ key.transpose(2, 3)).softmax(-1) @ value
        tokens = tokens + self.project(gathered.transpose(1, 2).flatten(2))
        tokens = tokens + self.feed_forward(tokens)
        return tokens.transpose(1, 2).reshape(batch, self.width, rows, columns)


class Merge(nn.Module):
    """Doubles the resolution of coarse features and mixes finer ones in."""

    def __init__(self, coarse: int, fine: int, width: int, mix: nn.Module) -> None:
        super().__init__()
        self.coarse = pointwise(coarse, width)
        self.fine = pointwise(fine, width)
        self.mix = mix

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        merged: Tensor = self.mix((doubled(self.coarse(coarse)) + self.fine(fine)).relu())
        return merged


class EdgeStage(nn.Module):
    """Takes stride-8 features to stride-2 logits along the photo's own edges."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_stride4 = Merge(width, 24, 32, separable(32, 32))
        self.coarse = nn.Conv2d(32, 16, 1)
        self.fine = nn.Conv2d(16, 16, 1)
        self.logits = nn.Linear(16, 1)

    def forward(self, stride8: Tensor, stride4: Tensor, stride2: Tensor) -> Tensor:
        coarse = self.coarse(self.to_stride4(stride8, stride4))
        merged = (doubled(coarse) + self.fine(stride2)).relu()
        logits: Tensor = self.logits(merged.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return logits
