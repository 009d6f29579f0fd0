"""A draft of depth, and its smoothing along the picture, in which trusted values replace doubtful ones."""

from typing import NamedTuple

import numpy as np

from .guided import Pixels, Samples, Smoother, coarse_shape, resized

_WIDE_REACH = 0.03  # of the picture's longer side
_MOST_BLUR = 0.4  # pixels, by which depth crosses even the sharpest edge
_SMALL_DETAIL = 0.22  # a change of log depth that is small enough to be a surface's own shape

# Weights, beside 1 for a value on a well-measured plane.
GUESSED = 0.003  # a guess that rests on nothing but its neighbours
_FAINT = 1e-5  # where the weights nearby are less than this, the wide surroundings decide
_MOST_FROM_AFAR = 0.3  # of measurements, in the wide surroundings
_WIDE_IN_GAPS = 0.1  # the wide surroundings, where there are only guesses


class Guess(NamedTuple):
    """For where no measurement reaches."""

    samples: Samples  # of log inverse depth
    reach: np.ndarray  # how much more widely it is spread, as a share of the picture's longer side


class Draft(NamedTuple):
    """Maps of the guide's shape."""

    inverse: np.ndarray  # of the depth of surfaces. It means nothing where the weight is 0
    weights: np.ndarray
    reach: Pixels  # over which it is smoothed
    sky: np.ndarray  # its likelihood, from 0 to 1
    guess: Guess | None = None
    certainty: np.ndarray | float = 0  # from 0 to 1: how far the draft stays as it is
    detail_trust: np.ndarray | None = None  # from 0 to 1: how far small details survive the smoothing

    def smoothed(self, guide: np.ndarray) -> np.ndarray:
        """Inverse depth for every pixel. It averages logarithms, so near things do not outweigh far ones."""
        from scipy import ndimage

        weights = self.weights * solidity_of(self.sky)
        log_inverse = np.log(self.inverse, out=np.zeros_like(self.inverse), where=self.inverse > 0)
        smooth = spread(Samples(log_inverse * weights, weights), guide, self.reach, self.guess)
        detail = log_inverse - smooth
        smooth += self.certainty * detail
        if self.detail_trust is not None:
            # A small detail is a slope or foliage. A large one is a misplaced outline.
            small = self.detail_trust * detail * np.exp(-((detail / _SMALL_DETAIL) ** 2))
            smooth += ndimage.gaussian_filter(small, (0.7, 2.5))  # along the rows, so no return shows alone
        return np.minimum(np.exp(smooth), self.inverse.max())


def solidity_of(sky: np.ndarray) -> np.ndarray:
    """A weight that is 1 on a surface, and nearly 0 in the sky, where measurements are false."""
    return np.maximum(1 - sky, 1e-6) ** 2


def spread(samples: Samples, guide: np.ndarray, reach: Pixels, guess: Guess | None = None) -> np.ndarray:
    """A value for every pixel: from those within `reach` along the picture, or else from far around."""
    shape = guide.shape[:2]
    coarse = coarse_shape(shape)
    sources = samples.resized(coarse)
    wide_reach: Pixels = _WIDE_REACH
    wide_weight: np.ndarray | float = _FAINT
    if guess:
        # From afar, a densely measured car must count no more than the trees behind it.
        weights = np.minimum(sources.weights, _MOST_FROM_AFAR)
        guessed = guess.samples.resized(coarse)
        sources = Samples(sources.means * weights + guessed.sums, weights + guessed.weights)
        wide_reach = _WIDE_REACH + resized(guess.reach, coarse)
        # A few returns in a wide gap would show as blots.
        in_gaps = guess.samples.weights
        wide_weight = _FAINT + in_gaps + _WIDE_IN_GAPS * np.minimum(in_gaps / GUESSED, 1)
    smooth_widely = Smoother(resized(guide, coarse), np.maximum(wide_reach * max(coarse), 1), 3, blur=0.6)
    wide = resized(Samples(*smooth_widely(*sources)).means, shape)
    sums, weights = Smoother(guide, reach, 2, blur=np.minimum(0.12 * reach, _MOST_BLUR))(*samples)
    return ((sums + wide_weight * wide) / (weights + wide_weight)).astype(np.float32)
