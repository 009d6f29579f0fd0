"""Two pictures, channel by channel. No mean is taken: a 10% density error has an RMS below two levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..files.pixels import checked_image
from . import TOLERANCE

# Drivers settle ties on triangle edges differently, so a few pixels there may be far off.
OUTLIER_SHARE, MAX_OUTLIERS = 0.001, 64

_ROUNDING = 1e-4  # levels: float32 holds 255 to 1.5e-5, and one 16-bit step is 3.9e-3
_GRADIENT_SHARE = 0.25  # of the jump across an edge; the ground changes that fast only near the horizon
_GAIN = 16  # in the difference picture, 2 levels are a dim grey and 16 are full red


@dataclass(frozen=True, eq=False)
class Comparison:
    """True if the pictures match. Its text is the verdict."""

    expected: np.ndarray
    actual: np.ndarray
    errors: np.ndarray | None  # (H, W): each pixel's worst channel, in 8-bit levels; None if the sizes differ
    tolerance: float
    allowed: int
    differing: int  # pixels beyond the tolerance
    strays: int = 0  # those of them that no moved edge explains; counted only for the default outliers

    @property
    def passed(self) -> bool:
        return self.errors is not None and self.differing <= self.allowed and not self.strays

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.errors is None:
            sizes = ("{1}×{0}".format(*image.shape) for image in (self.expected, self.actual))
            return "the sizes differ: expected {}, got {}.".format(*sizes)
        row, column = divmod(int(self.errors.argmax()), self.errors.shape[1])
        if not self.errors[row, column]:
            return "identical."
        expected, actual = (
            ", ".join(f"{value:g}" for value in np.ravel(image[row, column]))
            for image in (self.expected, self.actual)
        )
        strays = f", but only along edges, and {self.strays} are not" if self.strays else ""
        return (
            f"{'matches: ' if self.passed else ''}{self.differing} of {self.errors.size} pixels differ "
            f"by more than {self.tolerance:g} levels ({self.allowed} may{strays}). "
            f"The worst is off by {self.errors[row, column]:.4g} at row {row}, column {column}: "
            f"expected ({expected}), got ({actual})."
        )

    def __repr__(self) -> str:
        return f"<Comparison: {self}>"

    def picture(self) -> np.ndarray:
        """The amplified difference: grey within the tolerance, red beyond it."""
        assert self.errors is not None, "pictures of two sizes have no difference"
        grey = np.minimum(self.errors, 255 / _GAIN) * _GAIN
        beyond = self.errors > self.tolerance + _ROUNDING
        other = np.where(beyond, 0, grey)
        return np.dstack([np.where(beyond, 128 + grey / 2, grey), other, other]).astype(np.uint8)


def compare(
    expected: Any,
    actual: Any,
    tolerance: float = TOLERANCE,
    outliers: float | None = None,
    *,
    premultiplied: bool = False,
) -> Comparison:
    """`tolerance` is in 8-bit levels for any dtype. `outliers` counts pixels, or is a share below 1.

    By default a few pixels may differ, and only where an edge has moved by a pixel. Grey equals the same grey
    in RGB, and no alpha equals an opaque one. Colour under no alpha counts only if it is `premultiplied`.
    """
    expected, actual = checked_image("expected", expected), checked_image("actual", actual)
    tolerance, pixels = checks.number("tolerance", tolerance, low=0), actual.shape[0] * actual.shape[1]
    if outliers is None:
        allowed = min(int(OUTLIER_SHARE * pixels), MAX_OUTLIERS)
    else:
        allowed = int(outliers * pixels if checks.number("outliers", outliers, low=0) < 1 else outliers)
    if expected.shape[:2] != actual.shape[:2]:
        return Comparison(expected, actual, None, tolerance, allowed, pixels)
    errors = np.zeros(actual.shape[:2], np.float32)
    with np.errstate(invalid="ignore", over="ignore"):
        for channel in range(max(np.atleast_3d(image).shape[2] for image in (expected, actual))):
            a, b = _levels(expected, channel), _levels(actual, channel)
            error = np.abs(a - b)
            if np.isnan(error).any():  # sky equals sky, and NaN equals only NaN
                error[np.isnan(error)] = np.inf
                error[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
            np.maximum(errors, error, out=errors)
    if not premultiplied and expected.shape[2:] == actual.shape[2:] == (4,):
        errors[(expected[..., 3] == 0) & (actual[..., 3] == 0)] = 0
    beyond = errors > tolerance + _ROUNDING
    differing, strays = int(np.count_nonzero(beyond)), 0
    if outliers is None and 0 < differing <= allowed:
        for row, column in np.argwhere(beyond):
            is_tie = _is_next_to(actual, expected, row, column, tolerance) and _is_next_to(
                expected, actual, row, column, tolerance
            )
            strays += not is_tie
    return Comparison(expected, actual, errors, tolerance, allowed, differing, strays)


def _is_next_to(image: np.ndarray, other: np.ndarray, row: int, column: int, tolerance: float) -> bool:
    """Whether a pixel of `image` lies among the values that `other` has around that place.

    Each side of a moved edge is found so in the other picture. An object that has gone is not.
    """
    around = other[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    for channel in range(4):
        own, theirs = (_levels(each[row : row + 1, column : column + 1], channel) for each in (image, other))
        near = _levels(around, channel)
        with np.errstate(invalid="ignore"):
            # A surface's own gradient carries on into the pixel that it gains.
            jump = np.abs(own) if np.isinf(theirs) else np.abs(own - theirs)  # a depth map's sky is endless
            slack = tolerance + _GRADIENT_SHARE * np.nan_to_num(jump, posinf=0)
            if not np.min(near) - slack <= own <= np.max(near) + slack:
                return False
    return True


def _levels(image: np.ndarray, channel: int) -> Any:
    if channel == 3 and image.shape[2:] != (4,):
        return np.float32(255)
    values = image if image.ndim == 2 else image[..., channel]
    return (
        values * np.float32(255)
        if image.dtype.kind == "f"
        else values / np.float32(np.iinfo(image.dtype).max // 255)
    )
