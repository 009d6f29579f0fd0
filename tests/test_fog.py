import json
import math
import pickle
from dataclasses import FrozenInstanceError, fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import fogs

import fogshade
from fogshade import Fog, FogError, Height, Sun, reference

# As version 1 writes it. Every later release must read this text to this value.
STORED_VERSION_1 = """{
  "version": 1,
  "mode": "exp2",
  "density": 0.25,
  "start": 2.0,
  "end": 3.0,
  "color": [0.5, 0.25, 1.0],
  "index": 4.0,
  "hint": "fastest",
  "distance": "radial",
  "space": "linear",
  "offset": 1.5,
  "max_opacity": 0.75,
  "height": {"falloff": 0.125, "base": -1.0},
  "sun": {"direction": [1.0, 2.0, 3.0], "color": [1.0, 0.5, 0.0], "exponent": 6.0},
  "cue_color": [0.0, 1.0, 0.0]
}"""


def test_version_1_json_opens_whole():
    sun = Sun((1, 2, 3), (1, 0.5, 0), 6)
    assert Fog.from_json(STORED_VERSION_1) == Fog(
        "exp2",
        0.25,
        2,
        3,
        (0.5, 0.25, 1),
        4,
        "fastest",
        "radial",
        "linear",
        1.5,
        0.75,
        Height(0.125, -1),
        sun,
        (0, 1, 0),
    )


def test_the_defaults_are_opengls():
    assert (Fog().mode, Fog().density, Fog().start, Fog().end, Fog().color) == ("exp", 1, 0, 1, (0, 0, 0))


@given(fogs)
def test_a_fog_survives_json_pickle_and_repr(fog):
    copies = (
        Fog.from_json(fog.to_json()),
        pickle.loads(pickle.dumps(fog)),
        eval(repr(fog), {"Fog": Fog, "Height": Height, "Sun": Sun}),
    )
    assert {fog, *copies} == {fog}


def test_a_fog_is_frozen():
    with pytest.raises(FrozenInstanceError):
        Fog().density = 2


@pytest.mark.parametrize("color", ["#FF0033", "#ff003380", (1, 0, 0.2, 0.5), np.array([1, 0, 0.2])])
def test_every_spelling_of_a_colour_is_stored_as_rgb(color):
    assert Fog(color=color).color == (1, 0, 0.2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("mode", "fog"),
        ("mode", ["exp"]),
        ("density", -0.1),
        ("density", "1"),
        ("density", True),
        ("start", math.nan),
        ("end", math.inf),
        ("end", 1e39),
        ("end", 10**400),
        ("color", (128, 128, 128)),
        ("color", "grey"),
        ("color", 0.5),
        ("hint", None),
        ("offset", -1),
        ("max_opacity", 1.5),
        ("height", 0.1),
        ("sun", (1, 0, 0)),
    ],
)
def test_a_bad_field_is_refused_by_its_name(name, value):
    with pytest.raises(FogError, match=f"^{name} must"):
        Fog(**{name: value})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hand_typed_json_needs_no_version_and_forgives_case(encoding):
    text = '{\r\n\t"Mode": "EXP2", "density": 2e-2, "color": "#8899AA"\r\n}\r\n'
    assert Fog.from_json(text.encode(encoding)) == Fog.exp2(0.02, color="#8899aa")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid"),
        ("[]", "must be a JSON object"),
        ('{"version": 2}', "version 1; got 2"),
        ('{"densty": 1}', "densty"),
        ('{"density": 1, "Density": 2}', "given twice"),
        ('{"density": NaN}', "finite"),
        ('{"sun": {"direction": [0, 1, 0]}}', "sun needs color"),
        ('{"mode": "\ud800"}', "not valid"),
        pytest.param("[" * 100_000, "not valid", id="deep"),
        pytest.param(" " * 2_000_000, "at most", id="long"),
    ],
    ids=ascii,
)
def test_bad_json_names_its_cause(text, cause):
    with pytest.raises(FogError, match=cause):
        Fog.from_json(text)


names = st.sampled_from([field.name for kind in (Fog, Height, Sun) for field in fields(kind)] + ["version"])
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=7) | st.just("linear"),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(names, inner, max_size=4),
)


@given(st.dictionaries(names, values, max_size=3).map(json.dumps) | st.binary(max_size=40))
def test_any_text_gives_a_sound_fog_or_a_fog_error(text):
    try:
        fog = Fog.from_json(text)
    except FogError as error:
        assert "\n" not in str(error)
    else:
        assert Fog.from_json(fog.to_json()) == fog


@pytest.mark.parametrize("mode", ["exp", "exp2"])
@pytest.mark.parametrize("contrast", [0.05, 0.02])
def test_visibility_is_where_the_contrast_is_left(mode, contrast):
    fog = Fog.from_visibility(80, contrast, mode=mode, distance="radial")
    assert Fog.from_visibility(distance=80, contrast=contrast, mode=mode).density == fog.density
    assert reference.factor(fog, 80) == pytest.approx(contrast)


def test_every_public_name_loads():
    assert all(getattr(fogshade, name) for name in fogshade.__all__)
