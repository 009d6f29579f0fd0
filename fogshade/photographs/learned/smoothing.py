"""The fast global smoother on tensors, with ties of any strength, and with gradients to fit those by."""

from typing import Any

import torch
from torch import Tensor

from ..guided import LineSmoother

_ROUNDS = 2


def weighted_mean(sums: Tensor, weights: Tensor, across: Tensor, down: Tensor) -> Tensor:
    """Each is (pictures, rows, columns). `across` and `down` tie a pixel to the next in that direction."""
    maps = torch.stack([sums, weights])
    for done in range(_ROUNDS):
        maps = _AlongRows.apply(maps, across / 4**done)
        maps = _AlongRows.apply(maps.mT, down.mT / 4**done).mT
    return maps[0] / maps[1]


class _AlongRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, maps: Tensor, ties: Tensor) -> Tensor:
        context.smooth = LineSmoother(ties[..., :-1].numpy())
        smooth = torch.from_numpy(context.smooth(maps.numpy()))
        context.save_for_backward(smooth)
        return smooth

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        """The system of equations is symmetric, so the same one spreads the gradient."""
        (smooth,) = context.saved_tensors
        of_maps = torch.from_numpy(context.smooth(gradient.numpy()))
        of_ties = -(of_maps.diff() * smooth.diff()).sum(dim=0)
        return of_maps, torch.nn.functional.pad(of_ties, (0, 1))
