"""Fits the head and the network of --repair-model: python -m scripts.fitting FOLDER

FOLDER has a folder for each scene. Its files have one size, of at most 600,000 pixels:

    color.png
    sky.png     grey and alpha: white is sky, black is not, and transparent is unknown
    depth.npy   finite floats in any unit, with 0 where depth is unknown
    guess.npy   only beside a sensor's depth.npy: a repair of it, finite and above 0 everywhere

It replaces the two .npz files in fogshade/photographs/learned. That changes pixels, so raise METHOD_VERSION.
250 scenes take about 90 minutes on two cores, and 30 GB of temporary files.
"""

import pickle
import sys
import tempfile
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from fogshade.photographs.learned.backbone import REPAIR_MODEL, fingerprint
from fogshade.photographs.learned.fusion import NETWORK_FILE
from fogshade.photographs.learned.head import HEAD_FILE
from fogshade.photographs.learned.network import Network

from .head import Patches, fit_head
from .network import example_of, fit_network
from .scenes import empty_plain, read
from .views import views_of

FOLDS = 3
PLAINS = 12  # made-up scenes


def main(root: Path) -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as work:
        files, folds, patches = [], [], []
        folders = sorted(root.iterdir())
        scenes = chain(map(read, folders), (empty_plain(random) for _ in range(PLAINS)))
        for number, scene in enumerate(tqdm(scenes, "views", len(folders) + PLAINS)):
            for view in views_of(scene, random):
                files.append(Path(work, str(len(files))))
                files[-1].write_bytes(pickle.dumps(view))
                folds.append(number % FOLDS)
                patches.append(Patches.of(view))

        # The network must learn how wrong the head is on scenes that it has not seen.
        heads = [
            fit_head([each for each, fold in zip(patches, folds, strict=True) if fold != left_out])
            for left_out in range(FOLDS)
        ]
        examples = []
        for file, fold in zip(tqdm(files, desc="evidence"), folds, strict=True):
            np.save(file, example_of(pickle.loads(file.read_bytes()), heads[fold]))
            examples.append(np.load(file.with_suffix(".npy"), mmap_mode="r"))
        network = Network()
        fit_network(network, examples, random)

    head = {name: each.astype(np.float16) for name, each in fit_head(patches).items()}
    np.savez(HEAD_FILE, backbone=fingerprint(REPAIR_MODEL), **head)
    np.savez(NETWORK_FILE, **{name: each.half().numpy() for name, each in network.state_dict().items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
