"""Two pictures, channel by channel. No mean is taken: a 10% density error has an RMS below two levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..files.pixels import checked_image
from . import TOLERANCE

# Drivers settle ties on triangle edges differently, so a few pixels may be far off. The cap keeps a
# missing object from hiding in a large picture.
OUTLIER_SHARE, MAX_OUTLIERS = 0.001, 64

_ROUNDING = 1e-4  # levels: float32 holds 255 to 1.5e-5, and one 16-bit step is 3.9e-3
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

    @property
    def passed(self) -> bool:
        return self.errors is not None and self.differing <= self.allowed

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
        return (
            f"{'matches: ' if self.passed else ''}{self.differing} of {self.errors.size} pixels differ "
            f"by more than {self.tolerance:g} levels ({self.allowed} may). "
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
    expected: Any, actual: Any, tolerance: float = TOLERANCE, outliers: float | None = None
) -> Comparison:
    """`tolerance` is in 8-bit levels for any dtype. `outliers` counts pixels, or is a share below 1.

    Grey equals the same grey in RGB, and no alpha equals an opaque one.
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
    differing = int(np.count_nonzero(errors > tolerance + _ROUNDING))
    return Comparison(expected, actual, errors, tolerance, allowed, differing)


def _levels(image: np.ndarray, channel: int) -> Any:
    if channel == 3 and image.shape[2:] != (4,):
        return np.float32(255)
    values = image if image.ndim == 2 else image[..., channel]
    return (
        values * np.float32(255)
        if image.dtype.kind == "f"
        else values / np.float32(np.iinfo(image.dtype).max // 255)
    )
