"""MobileNetV3-Large (Howard et al. 2019) with ImageNet weights and frozen batch statistics."""

from collections.abc import Callable

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from popout.networks.binding import IMAGENET_DEVIATION, IMAGENET_MEAN

REPOSITORY = "timm/mobilenetv3_large_100.ra_in1k"
REVISION = "96f46a1c52932f27492dff66c72378eb99b443a7"
BLOCKS_PER_STAGE = (1, 2, 3, 4, 2, 3)
HALVING_STAGES = (1, 2, 3, 5)
FIRST_HARDSWISH_STAGE = 3
BATCH_NORM_EPSILON = 1e-5

_IMAGENET_STATISTICS = torch.tensor([IMAGENET_MEAN.tolist(), IMAGENET_DEVIATION.tolist()])

Weights = dict[str, Tensor]


def normalised(photos: Tensor) -> Tensor:
    """NxHxWx3 bytes as the Nx3xHxW floats that ImageNet backbones expect."""
    mean, deviation = _IMAGENET_STATISTICS.to(photos.device)[..., None, None].unbind()
    # Planes first: ONNX Runtime broadcasts slowly over a last axis of three.
    return (photos.permute(0, 3, 1, 2).float() - mean) / deviation


class FoldedConvolution(nn.Module):
    """A convolution whose batch norm is folded into the weights, sparing passes over the image."""

    deviation: Tensor
    mean: Tensor

    def __init__(
        self,
        weights: Weights,
        convolution: str,
        norm: str,
        stride: int = 1,
        depthwise: bool = False,
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(weights[f"{convolution}.weight"])
        self.gain = nn.Parameter(weights[f"{norm}.weight"])
        self.offset = nn.Parameter(weights[f"{norm}.bias"])
        self.register_buffer("mean", weights[f"{norm}.running_mean"])
        self.register_buffer(
            "deviation", (weights[f"{norm}.running_var"] + BATCH_NORM_EPSILON).sqrt()
        )
        self.stride = stride
        self.groups = len(self.weight) if depthwise else 1
        self.padding = self.weight.shape[-1] // 2
        # On a CPU the gradients of depthwise kernels would take half of the training time.
        self.requires_grad_(not depthwise)

    def forward(self, x: Tensor) -> Tensor:
        scale = self.gain / self.deviation
        weight = self.weight * scale[:, None, None, None]
        bias = self.offset - self.mean * scale
        if self.stride == 2 and x.requires_grad:
            # oneDNN's strided depthwise gradient is ten times slower than this detour.
            full = functional.conv2d(x, weight, bias, 1, self.padding, 1, self.groups)
            return full[:, :, ::2, ::2]
        return functional.conv2d(x, weight, bias, self.stride, self.padding, 1, self.groups)


class SqueezeExcite(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        narrow, wide = weights[f"{name}.conv_reduce.weight"].shape[:2]
        self.conv_reduce = nn.Conv2d(wide, narrow, 1)
        self.conv_expand = nn.Conv2d(narrow, wide, 1)
        self.load_state_dict({key: weights[f"{name}.{key}"] for key in self.state_dict()})

    def forward(self, x: Tensor) -> Tensor:
        summary = self.conv_reduce(functional.adaptive_avg_pool2d(x, 1)).relu()
        return x * functional.hardsigmoid(self.conv_expand(summary))


def _activation(stage: int) -> Callable[[], nn.Module]:
    return nn.Hardswish if stage >= FIRST_HARDSWISH_STAGE else nn.ReLU


class InvertedResidual(nn.Module):
    def __init__(self, weights: Weights, stage: int, index: int) -> None:
        super().__init__()
        name = f"blocks.{stage}.{index}"
        activation = _activation(stage)
        stride = 2 if index == 0 and stage in HALVING_STAGES else 1
        self.residual = index > 0 or stage == 0

        def folded(convolution: str, norm: int) -> FoldedConvolution:
            depthwise = convolution == "conv_dw"
            return FoldedConvolution(
                weights,
                f"{name}.{convolution}",
                f"{name}.bn{norm}",
                stride if depthwise else 1,
                depthwise,
            )

        if stage == 0:
            layers = [folded("conv_dw", 1), activation(), folded("conv_pw", 2)]
        else:
            layers = [folded("conv_pw", 1), activation(), folded("conv_dw", 2), activation()]
            if f"{name}.se.conv_reduce.weight" in weights:
                layers.append(SqueezeExcite(weights, f"{name}.se"))
            layers.append(folded("conv_pwl", 3))
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x) if self.residual else self.layers(x)


class MobileNet(nn.Module):
    """The first `stages` stages, of which the first `frozen` do not learn.

    Stages 0 to 5 have strides 2, 4, 8, 16, 16, 32 and 16, 24, 40, 80, 112, 160 channels.
    """

    def __init__(self, stages: int, frozen: int) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION))
        self.stem = nn.Sequential(FoldedConvolution(weights, "conv_stem", "bn1", 2), nn.Hardswish())
        self.stages = nn.ModuleList(
            nn.Sequential(*(InvertedResidual(weights, stage, index) for index in range(count)))
            for stage, count in enumerate(BLOCKS_PER_STAGE[:stages])
        )
        self.stem.requires_grad_(False)
        self.stages[:frozen].requires_grad_(False)

    def forward(self, photo: Tensor) -> list[Tensor]:
        outputs = [self.stem(photo)]
        for stage in self.stages:
            outputs.append(stage(outputs[-1]))
        return outputs[1:]
