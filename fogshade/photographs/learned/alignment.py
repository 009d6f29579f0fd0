"""Fitting the model's depth, which has no unit and is only roughly right, to a sensor's measurements.

What the model got wrong in one patch, it likely got wrong in patches that are close and show the same kind of
thing. So its error is found by Gaussian process regression. Far from all measurements, as above a LiDAR's
beams, the model's own depth remains, in the sensor's unit.
"""

import numpy as np

from ..guided import falloff
from ..patches import Measurements, patch_distances
from .head import Prediction

# Lengths are in patches, and depths are logarithms.
_CONTRAST = 1.1  # a fitted head errs toward the mean, and this undoes it
_DENOISING_REACH = 2
_SAME_THING = 0.2  # a cosine distance between features

_ERROR = 0.25  # the standard deviation of the model's error
_ERROR_REACH = 12
_NOISE = 0.1  # the standard deviation of a well-measured patch's depth
_FEW = 3  # measurements in a patch that double the variance
_MIXED = 0.3  # the share of the variance within a patch that counts as noise
_OUTLIER = 0.2  # a misfit that halves a patch's weight


def aligned(prediction: Prediction, measured: Measurements) -> np.ndarray:
    """Log depth for each patch, in the sensor's unit."""
    from scipy.special import expit

    grid = prediction.log_depth.shape
    solid_share = expit(-prediction.sky_logit).ravel()
    distances = patch_distances(grid)
    feature_distances = _cosine_distances(prediction.features)
    averaging = np.exp(-feature_distances / _SAME_THING - (distances / _DENOISING_REACH) ** 2)
    averaging *= solid_share**2 + 1e-9
    averaging /= averaging.sum(axis=1, keepdims=True)
    estimate = _CONTRAST * averaging @ prediction.log_depth.ravel()

    counts, mean, variance = (each.ravel() for each in measured.in_patches(grid))
    seen = np.flatnonzero(counts > 0)
    covariance = _ERROR**2 * np.exp(-feature_distances[:, seen] - distances[:, seen] / _ERROR_REACH)
    noise = _NOISE**2 * (1 + _FEW / counts[seen]) + _MIXED * variance[seen]
    estimate += _regressed(mean[seen] - estimate[seen], covariance, seen, noise / (solid_share[seen] + 1e-3))
    # A wire or a twig against the sky takes the depth of the things beside it.
    estimate += (1 - solid_share) * (averaging @ estimate - estimate)
    return estimate.reshape(grid).astype(np.float32)


def _cosine_distances(features: np.ndarray) -> np.ndarray:
    """Between each two patches: 0 for the same, and about 1 for unrelated things."""
    vectors = features.reshape(-1, features.shape[-1])
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return 1 - vectors @ vectors.T


def _regressed(errors: np.ndarray, covariance: np.ndarray, seen: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The error of every patch, from the `errors` of those `seen`. Each round trusts misfits less."""
    from scipy.linalg import cho_factor, cho_solve

    typical = np.median(errors)
    weights = falloff(errors - typical, 2 * _ERROR)
    for _ in range(3):
        system = covariance[seen] + np.diag(noise / weights)
        fitted = typical + covariance @ cho_solve(cho_factor(system), errors - typical)
        weights = falloff(errors - fitted[seen], _OUTLIER)
    return fitted
