"""Fits the head that reads sky and depth from DINOv2's features: python scripts/fit_head.py FOLDER

FOLDER has a folder for each picture, with three files of one size:

    color.png
    depth.npy   floats in any unit, with 0 where depth is unknown
    sky.png     grey and alpha: white is sky, black is not, and transparent is unknown

It replaces fogshade/photographs/learned/head.npz. That changes pixels, so raise METHOD_VERSION.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from tqdm import tqdm

from fogshade.photographs.guided import resized
from fogshade.photographs.learned.backbone import REPAIR_MODEL, fingerprint, patch_features
from fogshade.photographs.learned.head import HEAD_FILE
from fogshade.photographs.patches import Measurements

VIEWS = 3  # of each picture: itself, and others that are cropped, mirrored and exposed anew
HIDDEN = 64
STEPS = 3000
VIEWS_PER_STEP = 8
PATCHES_PER_VIEW = 200


class Labelled(NamedTuple):
    """A picture and its labels, as maps of one size."""

    color: np.ndarray
    depth: np.ndarray
    sky: np.ndarray
    sky_is_known: np.ndarray


class Example(NamedTuple):
    """A row for each patch of one view."""

    features: torch.Tensor
    sky: torch.Tensor
    sky_weights: torch.Tensor
    log_depth: torch.Tensor
    depth_weights: torch.Tensor


def read(folder: Path) -> Labelled:
    color = np.array(Image.open(folder / "color.png").convert("RGB"))
    sky = np.array(Image.open(folder / "sky.png").convert("LA"), np.float32) / 255
    return Labelled(color, np.load(folder / "depth.npy"), sky[..., 0], sky[..., 1])


def views(whole: Labelled, random: np.random.Generator) -> Iterator[Labelled]:
    yield whole
    for number in range(1, VIEWS):
        shape = np.array(whole.depth.shape)
        height, width = size = (shape * random.uniform(0.55, 1, 2)).astype(int)
        down, across = random.random(2)
        top, left = ((shape - size) * (down**2, across)).astype(int)  # mostly high up, where the sky is
        crop = Labelled(*(each[top : top + height, left : left + width] for each in whole))
        if number % 2:
            crop = Labelled(*map(np.fliplr, crop))
        gain = random.uniform(0.7, 1.5) * random.uniform(0.93, 1.07, 3)
        exposed = gain * (crop.color / 255) ** random.uniform(0.7, 1.4)
        yield crop._replace(color=(255 * exposed.clip(0, 1)).astype(np.uint8))


def example_of(view: Labelled) -> Example:
    with torch.autocast("cpu"):
        features = patch_features(REPAIR_MODEL, view.color)
    grid = features.shape[:2]
    is_measured = (view.depth > 0) & (view.sky < 0.5)
    measured = Measurements(np.log(np.where(is_measured, view.depth, 1)), is_measured).in_patches(grid)
    depth_weights = (measured.counts > 0.5) / (1 + measured.variance / 0.2)  # an outline has no one depth
    labels = resized(view.sky, grid), resized(view.sky_is_known, grid), measured.mean, depth_weights
    columns = (torch.tensor(each, dtype=torch.float32).ravel() for each in labels)
    return Example(torch.from_numpy(features).flatten(2).flatten(0, 1).half(), *columns)


def loss_of(head: torch.nn.Module, example: Example) -> torch.Tensor:
    chosen = torch.randint(len(example.sky), (PATCHES_PER_VIEW,))
    features, sky, sky_weights, log_depth, depth_weights = (each[chosen].float() for each in example)
    sky_logit, estimate = head(features).T
    sky_loss = torch.nn.functional.binary_cross_entropy_with_logits(sky_logit, sky, sky_weights)
    errors = estimate - log_depth
    errors = errors - (errors * depth_weights).sum() / (depth_weights.sum() + 1e-6)  # the unit is free
    return 2 * sky_loss + (depth_weights * (errors**2 + 0.01).sqrt()).mean()


def fit(examples: list[Example]) -> torch.nn.Sequential:
    head = torch.nn.Sequential(
        torch.nn.Dropout(0.2),
        torch.nn.Linear(examples[0].features.shape[1], HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Linear(HIDDEN, 2),
    )
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=STEPS)
    for _ in tqdm(range(STEPS), unit="step"):
        chosen = torch.randint(len(examples), (VIEWS_PER_STEP,))
        optimiser.zero_grad()
        torch.stack([loss_of(head, examples[each]) for each in chosen]).mean().backward()
        optimiser.step()
        schedule.step()
    return head


def main(root: Path) -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    folders = tqdm(sorted(root.iterdir()), unit="picture")
    head = fit([example_of(view) for folder in folders for view in views(read(folder), random)])
    names = "hidden_weights", "hidden_bias", "output_weights", "output_bias"
    weights = {
        name: each.detach().half().numpy() for name, each in zip(names, head.parameters(), strict=True)
    }
    np.savez(HEAD_FILE, backbone=fingerprint(REPAIR_MODEL), **weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
