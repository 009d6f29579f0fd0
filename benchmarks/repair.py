"""Depth repair: its error on a real picture, and its time for two megapixels, beside plain filling."""

import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
from PIL import Image

from fogshade.depth import fill_holes
from fogshade.photographs.learned.backbone import REPAIR_MODEL
from fogshade.photographs.repair import repair_depth
from tests import middlebury

SIZE = 2048, 1024
SEEDS, ROUNDS = 5, 9


def _milliseconds(work: Callable[[], object]) -> float:
    """Of processor time. The model's is summed over its threads."""
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def run() -> None:
    color, truth = middlebury.motorcycle()
    large_color = np.array(Image.fromarray(color).resize(SIZE))
    large_truth = np.array(Image.fromarray(fill_holes(truth)).resize(SIZE, Image.Resampling.NEAREST))
    print("\nDepth repair: the mean error of f in 8-bit levels, and the time at 2048×1024")
    ways = {
        "repair": repair_depth,
        "model": partial(repair_depth, repair_model=REPAIR_MODEL),
        "nearest": lambda color, depth: middlebury.nearest_neighbour(depth),
        "fill": lambda color, depth: fill_holes(depth),
    }
    if not find_spec("transformers"):
        print("  --repair-model is left out, since the model extra is not installed")
        del ways["model"]
    for spoil in (middlebury.lidar, middlebury.stereo):
        spoiled, large = [spoil(truth, seed) for seed in range(SEEDS)], spoil(large_truth)
        for name, way in ways.items():
            error = np.mean([middlebury.error(way(color, depth), truth) for depth in spoiled])
            spent = np.median([_milliseconds(partial(way, large_color, large)) for _ in range(ROUNDS)])
            print(f"  {spoil.__name__:<8}{name:<8}{error:6.2f} levels{spent:7.0f} ms")
    enlarge = partial(repair_depth, large_color, large_truth[2::4, 2::4])
    print(f"  enlarging four times{np.median([_milliseconds(enlarge) for _ in range(ROUNDS)]):16.0f} ms")
