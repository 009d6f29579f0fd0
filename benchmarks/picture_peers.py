"""Other ways to fog an RGB-D picture."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fogshade import Fog

Apply = Callable[[np.ndarray, np.ndarray, Fog], np.ndarray]


def numpy_plain(size: tuple[int, int]) -> Apply:
    """As it is usually written: whole arrays, in float32."""

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        f, haze = np.exp(-np.square(depth * np.float32(fog.density))), np.float32(fog.color) * 255
        return ((color - haze) * f[..., None] + (haze + np.float32(0.5))).astype(np.uint8)

    return apply


def numpy_apply(size: tuple[int, int]) -> Apply:
    """float32, in place, in bands that stay in the cache."""
    width, height = size
    out, rows = np.empty((height, width, 3), np.uint8), max(32768 // width, 1)

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        haze = np.tile(np.float32(fog.color) * 255, (width, 1))
        for first in range(0, height, rows):
            f = depth[first : first + rows] * np.float32(fog.density)
            np.exp(-np.square(f, out=f), out=f)
            band = color[first : first + rows] - haze
            for channel in range(3):
                band[..., channel] *= f
            band += haze + np.float32(0.5)
            out[first : first + rows] = band
        return out

    return apply


def opencv_apply(size: tuple[int, int]) -> Apply:
    import cv2

    f, rest = np.empty((2, *size[::-1]), np.float32)
    out = np.empty((*size[::-1], 3), np.uint8)
    hazes: dict[Any, np.ndarray] = {}

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        if fog.color not in hazes:
            hazes[fog.color] = np.full(out.shape, np.rint(np.array(fog.color) * 255), np.uint8)
        cv2.exp(cv2.multiply(depth, depth, f, -(fog.density**2)), f)
        return cv2.blendLinear(color, hazes[fog.color], f, cv2.subtract(1.0, f, rest), out)

    return apply


def torch_apply(size: tuple[int, int]) -> Apply:
    """Through pinned staging tensors that PyTorch's own threads fill, with the result left in one."""
    import torch

    shape = size[::-1]
    given, out = (torch.empty((*shape, 3), dtype=torch.uint8, pin_memory=True) for _ in range(2))
    given_depth = torch.empty(shape, pin_memory=True)
    hazes: dict[Any, Any] = {}

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        if fog.color not in hazes:
            hazes[fog.color] = torch.tensor(fog.color, device="cuda") * 255
        surface = given.copy_(torch.from_numpy(color)).to("cuda", non_blocking=True)
        f = given_depth.copy_(torch.from_numpy(depth)).to("cuda", non_blocking=True)
        f.square_().mul_(-(fog.density**2)).exp_()
        out.copy_(torch.lerp(hazes[fog.color], surface.float(), f[..., None]).round_().byte())
        return out.numpy()

    return apply


def torch_plain(size: tuple[int, int]) -> Apply:
    """As it is usually written, with ordinary host memory."""
    import torch

    def apply(color: np.ndarray, depth: np.ndarray, fog: Fog) -> np.ndarray:
        f = torch.exp(-((torch.from_numpy(depth).cuda() * fog.density) ** 2))
        haze = torch.tensor(fog.color, device="cuda") * 255
        return (
            torch.lerp(haze, torch.from_numpy(color).cuda().float(), f[..., None])
            .round()
            .byte()
            .cpu()
            .numpy()
        )

    return apply


def torch_transfer(size: tuple[int, int]) -> Callable[[Any, Any, Fog], None]:
    """A floor: a picture and its depth to the GPU, and a picture back, all in pinned memory."""
    import torch

    pixels = size[0] * size[1]
    host = torch.empty(7 * pixels, dtype=torch.uint8, pin_memory=True)
    device = host.cuda()

    def move(color: Any, depth: Any, fog: Fog) -> None:
        device.copy_(host, non_blocking=True)
        host[: 3 * pixels].copy_(device[: 3 * pixels])

    return move
