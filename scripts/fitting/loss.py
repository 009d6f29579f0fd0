"""What the network's depth is judged by. Errors are measured in the fog factor, where they would show."""

from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

_MEAN_FREE_PATH = 4  # times the median measurement: a street at a visibility of 150 m
_FOG_COLOR = 0.8
_PLAIN_EDGE = 0.12  # a colour difference, summed over the channels, that can carry an edge in the fog
_STEEPEST_GROUND = 0.004  # the change of the factor from one pixel to the next

# Weights, beside 1 for the error of a pixel of true depth. More RETURN, or less UNSEEN_EDGES, predicts a
# LiDAR's returns better, and gives pictures that look worse.
RETURN = 45  # for the error at a hidden return
UNSEEN_EDGES = 50  # for an edge in the fog where the picture shows none, unless exact depth has it too
_SLOPES = 0.5  # for the error of the difference between two pixels
_SQUARES = 3  # for the squared error, so that doubt gives a mean, and not a choice
_TOO_CLEAR = 0.5  # more for too little fog, which shows as a dark halo
_LOG_DEPTH = 0.03  # for fogs that are much thinner or thicker


class Labels(NamedTuple):
    """Depths are logarithms, in the unit of the evidence."""

    depth: Tensor
    depth_weights: Tensor
    returns: Tensor
    is_hidden_return: Tensor
    sky: Tensor


def loss_of(log_depth: Tensor, color: Tensor, labels: Labels) -> Tensor:
    factor = _factor(log_depth)
    errors = factor - _factor(labels.depth)
    at_pixels = errors.abs() + _SQUARES * errors**2 + _TOO_CLEAR * errors.relu()
    at_pixels += _LOG_DEPTH * (log_depth - labels.depth).abs()
    at_returns = RETURN * (factor - _factor(labels.returns)).abs()
    loss = (labels.depth_weights * at_pixels + labels.is_hidden_return * at_returns).mean()
    for along, step in product((-1, -2), (1, 3, 8)):
        weights = torch.minimum(*_pairs(labels.depth_weights, along, step))
        loss += _SLOPES * (weights * _change(errors, along, step)).mean()
        loss += UNSEEN_EDGES * _unseen_edges(factor, color, labels, along, step)
    return loss


def _unseen_edges(factor: Tensor, color: Tensor, labels: Labels, along: int, step: int) -> Tensor:
    is_blank = (-_change(color, along, step).sum(dim=1) / _PLAIN_EDGE).exp()
    is_solid = 1 - torch.maximum(*_pairs(labels.sky, along, step))
    contrast = (_pairs(color, along, step)[0].mean(dim=1) - _FOG_COLOR).abs() + 0.2
    is_exact = torch.minimum(*_pairs(labels.depth_weights, along, step)) > 0.5
    true_edges = is_exact * _change(_factor(labels.depth), along, step)
    excess = (_change(factor, along, step) - true_edges - _STEEPEST_GROUND * step).relu()
    return (is_blank * is_solid * contrast * excess * (excess + 0.05)).mean() / step**0.5


def _change(maps: Tensor, along: int, step: int) -> Tensor:
    return torch.sub(*_pairs(maps, along, step)).abs()


def _pairs(maps: Tensor, along: int, step: int) -> tuple[Tensor, Tensor]:
    """Each pixel, and the one that is `step` farther."""
    length = maps.shape[along] - step
    return maps.narrow(along, 0, length), maps.narrow(along, step, length)


def _factor(log_depth: Tensor) -> Tensor:
    return (-log_depth.clamp(max=10).exp() / _MEAN_FREE_PATH).exp()
