import numpy as np
import pytest
from PIL import Image


class Data:
    """Pairs of files in the current folder, and what the equations make of them."""

    size = (24, 32)
    flags = "--depth-scale", 0.001, "--color", "0.6,0.8,1"

    def pair(self, color_path, depth_path, seed=0):
        rng = np.random.default_rng(seed)
        color = rng.integers(0, 256, (*self.size, 3), np.uint8)
        millimetres = rng.integers(500, 60000, self.size, np.uint16)
        for path, values in ((color_path, color), (depth_path, millimetres)):
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(values).save(path, compress_level=0)

    def check(self, path, color_path, depth_path, visibility):
        actual, color, millimetres = (np.array(Image.open(p), float) for p in (path, color_path, depth_path))
        f = 0.05 ** (millimetres[..., None] / 1000 / visibility)
        # Half a level for rounding, and as much for a GPU that rounds the other way.
        np.testing.assert_allclose(actual, f * color + (1 - f) * (153, 204, 255), rtol=0, atol=1)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Data()
