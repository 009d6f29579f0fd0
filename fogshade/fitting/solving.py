"""Turns one fog's numbers until it fits, and scores it so that fogs of different kinds can be compared.

A pixel is taken to be either near the fog, within the noise, or an outlier that may be far from it. So a fog
gains by being exact for more pixels, and hardly by being a little less wrong for an overlay or a reflection.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from ..fog import FIELDS, Fog
from .knobs import knobs, turned
from .pixels import LEVELS, Pixels

# Rounding both pictures to 8 bits leaves a pixel about 0.7 levels off. JPEG leaves more.
_NOISES = np.geomspace(0.7, 150, 30)
GUESSING_NOISE = 12.0
_OUTLIER_NOISE = 20.0
_OUTLIER_SHARES = np.array([0.01, 0.1, 0.3, 0.55])
_EXACT_SCORE = 1.7  # of rounding alone
# What a fog must gain in score to earn each number and each setting that is not the default. Fitting noise
# gains about 0.002 for a number; 3 levels on one pixel in a hundred are worth 0.1.
_NUMBER_COST, _SETTING_COST = 0.02, 0.004
_SETTINGS = "distance", "space", "extinction"
_TABLE_NUMBERS = 10  # what a table counts as, however long
_TINT_NUMBERS = 4  # more for a sun or an extinction, which can mimic a lens flare or JPEG's coarse colour
_TIE = 0.035


@dataclass(frozen=True)
class Trial:
    fog: Fog
    score: float  # the negative log-likelihood of a pixel
    noise: float  # levels
    color_doubt: float = 0.0  # the standard error of the colour's least certain channel, in levels

    def cost(self) -> float:
        settings = sum(getattr(self.fog, name) != FIELDS[name].default for name in _SETTINGS)
        curve = replace(self.fog, mode="exp", table=None) if self.fog.table else self.fog
        numbers = sum(len(knob.values) for knob in knobs(curve, 1.0)) + _TABLE_NUMBERS * bool(self.fog.table)
        numbers += _TINT_NUMBERS * (bool(self.fog.sun) + (len(set(self.fog.extinction)) > 1))
        return self.score + self._wariness() * (_NUMBER_COST * numbers + _SETTING_COST * settings)

    def ties_with(self, best: "Trial") -> bool:
        return self.cost() < best.cost() + best._wariness() * _TIE

    def _wariness(self) -> float:
        """From 1 for an exact picture to 3 for a JPEG, whose errors have patterns that a feature can fit."""
        return 1 + min(max(self.score - _EXACT_SCORE, 0), 4) / 2


def tried(fog: Fog, pixels: Pixels, color_doubt: float = 0.0) -> Trial:
    squares = _squares(pixels.errors(fog))
    near, far = _likelihood(squares, _NOISES[:, None]), _likelihood(squares, _OUTLIER_NOISE)
    scores = np.min(
        [-np.log((1 - share) * near + share * far).mean(axis=1) for share in _OUTLIER_SHARES], axis=0
    )
    return Trial(fog, float(scores.min()), float(_NOISES[scores.argmin()]), color_doubt)


def _likelihood(squares: np.ndarray, noise: Any) -> np.ndarray:
    """Student's t in three channels, with 7 degrees of freedom, up to a constant."""
    width = 1.6 * noise
    return width**-3 * (1 + squares / width**2) ** -5


def misfit(fog: Fog, pixels: Pixels) -> float:
    """A quicker score, for comparing guesses."""
    return float(np.log1p(_squares(pixels.errors(fog)) / GUESSING_NOISE**2).mean())


def refined(fog: Fog, pixels: Pixels, noise: float | None = None, steps: int = 12) -> Trial:
    """With a `noise`, every pixel draws the fog toward it, the far ones weakly (Cauchy's loss).

    Without, the fog is polished: pixels well beyond its own noise have no say (Geman and McClure's).
    """
    is_polish = noise is None
    noise = noise or 2 * tried(fog, pixels).noise
    turnable = list(knobs(fog, float(np.median(pixels.depth))))
    start, low, high = np.transpose([(each, k.low, k.high) for k in turnable for each in k.values])

    def residuals(numbers: np.ndarray) -> np.ndarray:
        """Their squares add up to the loss. The solver's own losses would judge each channel alone."""
        errors = pixels.errors(turned(fog, turnable, numbers)) / noise
        squares = _squares(errors) + 1e-12
        weights = 1 / (1 + squares) if is_polish else np.log1p(squares) / squares
        return (errors * np.sqrt(weights)[:, None]).ravel()

    ftol = 5e-4 if is_polish else 4e-3  # the least share of the loss that a step must remove
    found = least_squares(residuals, start.clip(low, high), bounds=(low, high), ftol=ftol, max_nfev=steps)
    covariance = np.linalg.inv(found.jac.T @ found.jac + 1e-6 * np.eye(len(start)))
    doubt = LEVELS * np.sqrt(np.abs(covariance.diagonal()[:3]).max())
    return tried(turned(fog, turnable, found.x), pixels, float(doubt))


def _squares(errors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", errors, errors)
