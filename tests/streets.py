"""Painted street scenes with known depth, and a LiDAR's view of them."""

import middlebury
import numpy as np

BLUE, WHITE = (130, 180, 240), (235, 235, 235)


def street(scale=1, sky=BLUE):
    """A road up to a horizon at row 60, a dark house at 30 m, and a white van at 9 m."""
    rows = (np.arange(160 * scale)[:, None] + 0.5) / scale + np.zeros(320 * scale)
    depth = np.where(rows > 60, 450 / np.maximum(rows - 55, 1), np.inf).astype(np.float32)
    color = np.where(rows[..., None] > 60, (70, 70, 70), sky)
    for (top, bottom, left, right), distance, paint in (
        ((15, 70, 30, 110), 30, (110, 50, 40)),
        ((66, 105, 200, 250), 9, (250, 250, 250)),
    ):
        place = np.s_[top * scale : bottom * scale, left * scale : right * scale]
        depth[place], color[place] = distance, paint
    noise = np.random.default_rng(0).integers(-2, 3, color.shape)
    return (color + noise).clip(0, 255).astype(np.uint8), depth


def sweep_of(truth, top):
    """A LiDAR that reaches 60 m, and whose highest beam is at that row."""
    returns = middlebury.lidar(np.where(truth < 60, truth, 0))
    returns[:top] = 0
    return returns


def under_a_gantry(sky=BLUE):
    """Two poles and a crossbar at 15 m, which cut a patch off the sky."""
    color, truth = street(2, sky)
    for part in (np.s_[20:170, 300:308], np.s_[20:170, 560:568], np.s_[20:28, 300:568]):
        color[part], truth[part] = (60, 60, 60), 15
    return color, truth


def with_more_above(picture):
    """As a wider lens would show it: its first row goes on for 200 more."""
    return np.concatenate([picture[:1].repeat(200, 0), picture])
