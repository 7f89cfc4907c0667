"""Muon (Jordan et al. 2024): momentum with its singular values evened out."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
# The size of a typical AdamW update, so that both take the same learning rate.
UPDATE_RMS = 0.2
NARROWEST_MATRIX = 16


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix


class Muon(torch.optim.AdamW):
    """Muon for matrices and AdamW for the rest. PyTorch's own needs bfloat16, slow on most CPUs."""

    def __init__(self, network: nn.Module, rate: float, weight_decay: float) -> None:
        learning = [value for value in network.parameters() if value.requires_grad]
        matrices = [v for v in learning if v.ndim > 1 and min(v.shape[:2]) >= NARROWEST_MATRIX]
        rest = [value for value in learning if not any(value is matrix for matrix in matrices)]
        groups = [{"params": matrices, "weight_decay": weight_decay}, {"params": rest}]
        super().__init__(groups, rate, betas=(0.9, 0.99), weight_decay=0)

    @torch.no_grad()
    def step(self) -> None:
        group = self.param_groups[0]
        for value in group["params"]:
            # AdamW expects a step count in every state that it loads.
            fresh = {"step": torch.zeros(()), "momentum": torch.zeros_like(value)}
            momentum = self.state.setdefault(value, fresh)["momentum"].lerp_(
                value.grad, 1 - MOMENTUM
            )
            update = _orthogonalised(value.grad.lerp(momentum, MOMENTUM).flatten(1))
            value.mul_(1 - group["lr"] * group["weight_decay"])
            size = group["lr"] * UPDATE_RMS * max(update.shape) ** 0.5
            value.sub_(update.reshape(value.shape), alpha=size)
            value.grad = None
        super().step()
