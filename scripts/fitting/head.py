"""Fitting the head, which reads each patch's sky and depth from DINOv2's features."""

from typing import NamedTuple

import numpy as np
import torch
from tqdm import trange

from fogshade.photographs.guided import Samples, resized

from .views import View

HIDDEN = 64
STEPS = 4000
VIEWS_PER_STEP = 16
PATCHES_PER_VIEW = 150
_CAUTION = 0.6  # is taken from the logit of the sky, since false sky looks worse than missed sky
_BY_A_RETURN = 50  # the weight of a LiDAR's return, beside 1 for a pixel of true depth


class Patches(NamedTuple):
    """A row for each patch of one view."""

    features: torch.Tensor
    sky: torch.Tensor
    sky_weights: torch.Tensor
    log_depth: torch.Tensor
    depth_weights: torch.Tensor

    @classmethod
    def of(cls, view: View) -> "Patches":
        scene, grid = view.scene, view.features.shape[:2]
        is_return = scene.measured > 0
        log_depth = np.log(np.where(is_return, scene.measured, scene.depth))
        weights = (scene.sky < 0.5) * np.where(is_return, _BY_A_RETURN, scene.depth_weights)
        depths, squares = (Samples(weights * log_depth**power, weights).resized(grid) for power in (1, 2))
        variance = np.maximum(squares.means - depths.means**2, 0)
        depth_weights = np.minimum(2 * depths.weights, 1) / (
            1 + variance / 0.2
        )  # an outline has no one depth
        labels = resized(scene.sky, grid), resized(scene.sky_weights, grid), depths.means, depth_weights
        columns = (torch.tensor(each, dtype=torch.float32).ravel() for each in labels)
        return cls(torch.from_numpy(view.features).flatten(2).flatten(0, 1), *columns)


def fit_head(views: list[Patches]) -> dict[str, np.ndarray]:
    head = torch.nn.Sequential(
        torch.nn.Linear(views[0].features.shape[1], HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Linear(HIDDEN, 2),
    )
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=STEPS)
    for _ in trange(STEPS, desc="head"):
        optimiser.zero_grad()
        _loss(head, _batch(views)).backward()
        optimiser.step()
        schedule.step()
    names = "hidden_weights", "hidden_bias", "output_weights", "output_bias"
    weights = {name: each.detach().numpy() for name, each in zip(names, head.parameters(), strict=True)}
    weights["output_bias"][0] -= _CAUTION
    return weights


def _batch(views: list[Patches]) -> Patches:
    """Some patches of some views. Its tensors have a first axis for the views."""
    samples = []
    for number in torch.randint(len(views), (VIEWS_PER_STEP,)):
        chosen = torch.randint(len(views[number].sky), (PATCHES_PER_VIEW,))
        samples.append([each[chosen] for each in views[number]])
    return Patches(*(torch.stack(each).float() for each in zip(*samples, strict=True)))


def _loss(head: torch.nn.Module, batch: Patches) -> torch.Tensor:
    dropout = torch.nn.functional.dropout(torch.ones_like(batch.features[:, :1]), 0.2)
    sky_logit, log_depth = head(batch.features * dropout).unbind(-1)
    sky_loss = torch.nn.functional.binary_cross_entropy_with_logits(sky_logit, batch.sky, batch.sky_weights)
    errors, weights = log_depth - batch.log_depth, batch.depth_weights
    unit = (errors * weights).sum(1, keepdim=True) / (weights.sum(1, keepdim=True) + 1e-6)  # it is free
    return 2 * sky_loss + (weights * ((errors - unit) ** 2 + 0.01).sqrt()).mean()
