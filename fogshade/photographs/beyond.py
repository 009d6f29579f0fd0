"""The depth that is likely where a LiDAR has no returns: above its beams, and past its range."""

from typing import NamedTuple

import numpy as np

from .guided import around, local_mean, ramp, resized
from .lidar import Sweep, Top, row_of_farthest

_MOST_BEYOND = 4  # times as far as its neighbours: enough to fade, and a soft error if it is wrong
_RANGE = 1.5  # what gave no return is put this many times as far as the farthest returns
_MARGIN = 0.1  # of the picture's width: merged sweeps, such as KITTI's, thin out at the sides
_HIGHEST_BEAM = 0.06  # of the picture's height: the rows over which the highest beam curves

_NO_PARALLAX = 8  # metres, beyond which a beam's row hardly depends on what it hits

# Heights above the camera, in multiples of the camera's own height.
_ROOF = 9, 5  # a top is so high that what shows above it belongs to it, and so low that it need not
_OVERHEAD = 4  # a traffic light, a gantry or a branch


class Background(NamedTuple):
    """Maps of a sweep's shape. They mean something where it has no support."""

    inverse: np.ndarray  # of the depth
    no_return: np.ndarray  # from 0 to 1: whether a beam passed here and met nothing
    ceiling: np.ndarray  # one column. Over an inverse depth, it gives a height in camera heights

    @classmethod
    def of(cls, sweep: Sweep) -> "Background":
        from scipy import ndimage

        rise = sweep.rise
        out_of_range = np.percentile(sweep.inverse[sweep.returns], 0.5) / _RANGE
        ceiling = _ceiling(sweep)
        no_return = _columns_without_return(sweep) * _is_low(sweep.top, ceiling)

        # A thing may go on up to the next beam. Past that, the picture has to show whether it still does.
        past_next_beam = ramp(rise / sweep.top.gaps.astype(np.float32), 0.15, 1.1)
        own = np.log(sweep.top.inverse)
        behind = _behind(own, no_return, np.log(out_of_range))
        blur = len(own) / 100
        own, behind = (
            ndimage.gaussian_filter1d(each, blur, output=np.float32, mode="nearest") for each in (own, behind)
        )
        inverse = np.where(rise > 0, np.exp(own + past_next_beam * (behind - own)), sweep.farther)

        skyline = _skyline(sweep) * (rise <= 0)
        inverse *= np.clip(out_of_range / inverse, 1 / _MOST_BEYOND, 1) ** skyline
        return cls(inverse, np.maximum(no_return.astype(np.float32) * past_next_beam, skyline), ceiling)

    def limited_in_height(self, sky: np.ndarray) -> np.ndarray:
        """The inverse depth, brought nearer where it would hang a thing unusually high."""
        least = self.ceiling / _OVERHEAD * _overhangs(sky)
        larger = np.maximum(self.inverse, least)
        return larger * ((self.inverse / larger) ** 4 + (least / larger) ** 4) ** 0.25  # a smooth maximum


def _ceiling(sweep: Sweep) -> np.ndarray:
    """For each row, the inverse depth of a ceiling that is as far above the camera as the ground is below.

    It mirrors the ground about the horizon, so no focal length is needed.
    """
    rows_up = np.maximum(sweep.horizon - np.arange(len(sweep.inverse), dtype=np.float32), 0)
    return _ground_slope(sweep) * rows_up[:, None]


def _ground_slope(sweep: Sweep) -> float:
    """The ground's inverse depth grows by this with each row below the horizon."""
    rows, columns = np.nonzero(sweep.returns)
    is_low = rows >= max(np.percentile(rows, 75), sweep.horizon + 1)
    if not is_low.any():
        return 0
    slopes = sweep.inverse[rows, columns][is_low] / (rows[is_low] - sweep.horizon)
    return float(np.percentile(slopes, 30))  # what stands on the ground is nearer than it


def _overhangs(sky: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether the things around a pixel have open sky beneath them."""
    from scipy import ndimage

    has_sky_beneath = np.maximum.accumulate(ndimage.minimum_filter(sky, 5)[::-1])[::-1]
    is_thing = np.maximum(1 - around(sky, np.maximum), 1e-3)
    return resized(ramp(local_mean(has_sky_beneath, is_thing, 0.02), 0.05, 0.6), sky.shape)


def _columns_without_return(sweep: Sweep) -> np.ndarray:
    """Where a column's returns end well below the highest beam, the next beam met nothing in its range."""
    from scipy import ndimage

    height, width = sweep.inverse.shape
    tops = sweep.top.rows
    has_returns = tops < height
    slack = _HIGHEST_BEAM * height + sweep.line_gap
    below_all = ramp(tops - _row_of_highest_beam(sweep.top, has_returns), slack, 1.5 * slack)
    # Between two higher columns the beam's curve hardly matters, so a smaller dip is proof.
    dip = tops - ndimage.grey_opening(tops, width // 4 + 1, mode="nearest")
    below_neighbours = ramp(dip, slack / 2, slack)
    # Every LiDAR has beams that run level, and they give its farthest returns.
    level_row = row_of_farthest(sweep.points, farthest=1, above=75)
    below_level_beams = ramp(tops - level_row - sweep.line_gap, 0, slack / 4)
    no_return = np.maximum.reduce([below_all, below_neighbours, below_level_beams]) * has_returns
    margin = round(_MARGIN * width)
    no_return = np.pad(no_return[margin : width - margin], margin, "median", stat_length=margin + 1)
    return ndimage.median_filter(no_return, width // 15 + 1, mode="nearest")


def _row_of_highest_beam(top: Top, has_returns: np.ndarray) -> float:
    """A LiDAR stands above its camera, so the beam shows higher on near things. They are left out."""
    is_far = has_returns & (top.inverse < 1 / _NO_PARALLAX)
    return float(np.percentile(top.rows[is_far if is_far.mean() > 0.1 else has_returns], 5))


def _is_low(top: Top, ceiling: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether a column's top is low enough for other things to show above it."""
    rows = top.rows.clip(max=len(ceiling) - 1)
    return ramp(ceiling[rows, 0] / top.inverse, *_ROOF)


def _behind(own: np.ndarray, no_return: np.ndarray, out_of_range: float) -> np.ndarray:
    """What stands behind each column's top is as far as the farther of its neighbours, or out of range.

    Depths are logarithms of their inverses.
    """
    from scipy import ndimage

    width = len(own)
    behind = ndimage.percentile_filter(own, 25, width // 6 + 1, mode="nearest")
    behind = np.minimum(own, ndimage.gaussian_filter1d(behind, width / 40, mode="nearest"))
    return behind + no_return * np.clip(out_of_range - behind, -np.log(_MOST_BEYOND), 0)


def _skyline(sweep: Sweep) -> np.ndarray:
    """From 0 to 1: wide holes just above the horizon that open to the sky, as under a traffic light's arm.

    Every LiDAR has its beams close together there, so whatever shows in such a hole is out of range.
    """
    from scipy import ndimage

    height = len(sweep.support)
    rows = np.arange(height, dtype=np.float32)[:, None]
    width = 2 * round(0.75 * sweep.line_gap) + 1
    is_wide_hole = ndimage.grey_opening(sweep.support < 0.5, width, mode="nearest")
    holes, _ = ndimage.label(is_wide_hole & (rows < sweep.horizon))
    opens_to_sky = np.isin(holes, holes[0]) & (holes > 0)
    highest_beam = np.percentile(sweep.top.rows, 5) + _HIGHEST_BEAM * height
    is_low = ramp((sweep.horizon - rows) / height, 0.25, 0.15) * (rows > highest_beam)
    return ndimage.uniform_filter(opens_to_sky * is_low, width, mode="nearest").clip(0, 1)
