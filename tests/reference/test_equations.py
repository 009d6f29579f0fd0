"""The reference against closed forms and numerical integration."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import fogs

from fogshade import Fog, Height, Sun, reference
from fogshade.reference.equations import sky_factor


def raised(y):
    view = np.eye(4)
    view[1, 3] = -y
    return view


@pytest.mark.parametrize(
    ("fog", "distance", "f"),
    [
        (Fog.exp(0.1), 10, 1 / math.e),
        (Fog.exp2(0.001), 1000, 1 / math.e),
        (Fog.exp2(0.5), 4, math.exp(-4)),
        (Fog.exp(0.1), -5, 1),
        (Fog.exp(0), math.inf, 1),
        (Fog.exp2(0.1), math.inf, 0),
        (Fog.linear(0, 100000), 70000, 0.3),
        (Fog.linear(5, 1), 4, 0.75),
        (Fog.linear(3, 3), 2.999, 1),
        (Fog.linear(3, 3), 3, 0),
        (Fog.smoothstep(0, 4), 1, 27 / 32),
        (Fog.exp(0.1, offset=5), 15, 1 / math.e),
        (Fog.exp2(0.1, offset=5), 4, 1),
        (Fog.exp(1, max_opacity=0.8), 100, 0.2),
        (Fog("off"), 100, 1),
    ],
)
def test_the_curves(fog, distance, f):
    assert reference.factor(fog, distance) == pytest.approx(f, abs=1e-12)


@pytest.mark.parametrize(
    ("distance", "eye", "f"),
    [
        ("planar", (10, 0, -10), 0.3679),
        ("radial", (10, 0, -10), 0.2431),
        ("cylindrical", (0, -10, -10), 0.3679),
    ],
)
def test_the_distances(distance, eye, f):
    assert reference.factor_at(Fog.exp(0.1, distance=distance), eye) == pytest.approx(f, abs=5e-5)


@pytest.mark.parametrize(
    ("falloff", "y", "point", "offset", "optical_depth"),
    [
        (0.1, 10, (0, 0, -100), 0, 0.735759),
        (0.1, 0, (0, 30, -40), 0, 0.316738),
        (0.1, 0, (0, 30, -40), 25, 0.057781),
        (1, 200, (0, -200, 0), 0, 0.02),
    ],
)
def test_height_fog_has_the_known_optical_depths(falloff, y, point, offset, optical_depth):
    fog = Fog.exp(0.02, distance="radial", height=Height(falloff), offset=offset)
    assert -math.log(reference.factor_at(fog, point, view=raised(y))) == pytest.approx(
        optical_depth, abs=1e-6
    )


@given(st.floats(0, 1), st.floats(-3, 20), st.floats(-20, 20), st.floats(1, 50), st.floats(0, 10))
def test_height_fog_is_the_integral_of_the_density(falloff, y, rise, ahead, offset):
    fog = Fog.exp(0.02, distance="radial", height=Height(falloff, 1), offset=offset)
    length = math.hypot(rise, ahead)
    along = np.linspace(min(offset, length), length, 20001)
    optical_depth = np.trapezoid(0.02 * np.exp(-falloff * (y + rise * along / length - 1)), along)
    # The trapezoid rule is good to about 1e-7 with this many steps.
    assert reference.factor_at(fog, (0, rise, -ahead), view=raised(y)) == pytest.approx(
        math.exp(-optical_depth), abs=1e-6
    )


def test_the_sky_is_clear_overhead_and_opaque_at_the_horizon():
    fog = Fog.exp(0.02, distance="radial", height=Height(0.1))
    rays = [(0, 0.5, -(0.75**0.5)), (0, 0, -1), (0, -0.1, -1)]
    assert sky_factor(fog, rays) == pytest.approx([0.6703, 0, 0], abs=5e-5)


@given(fogs, st.lists(st.floats(allow_nan=False), min_size=1, max_size=8))
def test_the_factor_stays_within_its_bounds(fog, distances):
    f = reference.factor(fog, distances)
    assert ((f >= 1 - fog.max_opacity) & (f <= 1)).all()


@given(fogs, st.floats(0, 100), st.floats(0, 100))
def test_fog_never_thins_with_distance(fog, near, further):
    fog = replace(fog, start=min(fog.start, fog.end), end=max(fog.start, fog.end))
    assert reference.factor(fog, near + further) <= reference.factor(fog, near) + 1e-15


def test_blending():
    assert round(reference.blend(Fog(space="linear"), (1, 1, 1), 0.5)[0] * 255) == 188
    grey = Fog(color=(0.8, 0.8, 0.8))
    for surface, value in (("opaque", 0.5), ("premultiplied", 0.2), ("additive", 0.1), ("multiply", 0.6)):
        assert reference.blend(grey, (0.2, 0.2, 0.2, 0.25), 0.5, surface=surface) == pytest.approx(
            [value] * 3 + [0.25]
        )


def test_the_sun_glows_by_the_cosine():
    fog = Fog(color=(0.1, 0.1, 0.1), sun=Sun((0, 0, -3), (0.8, 0.4, 0), 2))
    glow = reference.blend(fog, (0, 0, 0), 0, eye=[(0, 0, -1), (1, 0, -1), (0, 0, 1)])
    assert np.allclose(glow, [(0.9, 0.5, 0.1), (0.5, 0.3, 0.1), (0.1, 0.1, 0.1)])
