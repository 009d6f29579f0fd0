"""Hypothesis strategies for fogs."""

from hypothesis import strategies as st

from fogshade import Fog, Height, Sun
from fogshade.fog import DISTANCES, HINTS, MODES, SPACES

unit = st.floats(0, 1)
colors = st.tuples(unit, unit, unit)
directions = st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda vector: max(map(abs, vector)) > 0.1)
fogs = st.builds(
    Fog,
    mode=st.sampled_from(MODES),
    density=st.just(0) | st.floats(1e-9, 2),  # the sky is 1e15 away: see the limits in docs/equations.md
    start=st.floats(-10, 40),
    end=st.floats(-10, 40),
    color=colors,
    index=st.floats(0, 32),
    hint=st.sampled_from(HINTS),
    distance=st.sampled_from(DISTANCES),
    space=st.sampled_from(SPACES),
    offset=st.just(0) | st.floats(0, 10),
    max_opacity=st.just(1) | unit,
    height=st.none() | st.builds(Height, st.just(0) | st.floats(0.01, 1), st.floats(-3, 3)),
    sun=st.none() | st.builds(Sun, directions, colors, st.floats(1, 30)),
    cue_color=st.none() | colors,
    table=st.just(((1, 1), (12, 0.4), (35, 0.1))),
)
