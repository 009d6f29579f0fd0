"""Fitting the network that weighs the evidence at each pixel."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from fogshade.photographs.learned.evidence import Evidence, gather
from fogshade.photographs.learned.head import apply_head
from fogshade.photographs.learned.network import Network
from fogshade.photographs.learned.sky_matte import sky_matte

from .loss import Labels, loss_of
from .views import View

STEPS = 25_000
CROPS_PER_STEP = 4
CROP = 160, 192
RATE = 1.5e-3


def example_of(view: View, head: dict[str, np.ndarray]) -> np.ndarray:
    """The maps of `Evidence` and then of `Labels`. `head` should not have been fitted to this scene."""
    scene = view.scene
    prediction = apply_head(head, view.features.astype(np.float32))
    sky = sky_matte(scene.color, prediction.sky_logit)
    evidence, origin = gather(scene.color, prediction, sky, view.reading)
    is_hidden = (scene.measured > 0) & ~view.reading.places & (scene.sky < 0.5)
    labels = [
        np.log(scene.depth) - origin,
        scene.depth_weights * (1 - scene.sky),
        np.log(np.where(is_hidden, scene.measured, 1)) - origin,
        is_hidden,
        scene.sky,
    ]
    return np.concatenate([evidence, labels], dtype=np.float16)


def fit_network(network: Network, examples: list[np.ndarray], random: Generator) -> None:
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, STEPS, pct_start=0.05, cycle_momentum=False
    )
    for _ in trange(STEPS, desc="network"):
        chosen = random.integers(len(examples), size=CROPS_PER_STEP)
        maps = torch.stack([_crop(examples[number], random) for number in chosen])
        optimiser.zero_grad()
        _loss(network, maps).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.1)
        optimiser.step()
        schedule.step()


def _crop(example: np.ndarray, random: Generator) -> Tensor:
    """Most often from the upper half, since the lower is mostly road."""
    room = np.maximum(np.subtract(example.shape[1:], CROP), 0)
    top, left = (room * np.clip([random.normal(0.35, 0.3), random.uniform(-0.05, 1.05)], 0, 1)).astype(int)
    crop = torch.tensor(example[:, top : top + CROP[0], left : left + CROP[1]]).float()
    crop = functional.pad(crop, (0, CROP[1] - crop.shape[2], 0, CROP[0] - crop.shape[1]), "replicate")
    return crop.flip(2) if random.random() < 0.5 else crop


def _loss(network: Network, maps: Tensor) -> Tensor:
    evidence, label_maps = maps.tensor_split([len(Evidence._fields)], dim=1)
    labels = Labels(*label_maps.unbind(1))
    with torch.autocast("cpu"):
        log_depth = network(evidence)
    return loss_of(log_depth, evidence[:, :3], labels)
