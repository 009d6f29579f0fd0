import copy
import ctypes
import pickle

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fogshade import Fog, FogError
from fogshade.gpu.gl.context import Context
from fogshade.legacy import gl


def test_the_calls_give_the_fog():
    state = gl.GLState()
    assert state.fog == Fog("off")
    state.glEnable(0x0B60)
    assert state.fog == Fog.exp(1)
    state.glFogf(0x0B65, float(0x2601))
    state.glFogi(0x0B63, 3)
    state.glFogx(0x0B64, 5 << 16 | 0x8000)
    state.glFogfv(0x0B66, np.array([2, 0.5, -1, 1], np.float32))
    state.glFogiv(0x0B61, (ctypes.c_int * 1)(32))
    state.glHint(0x0C54, 0x1101)
    state.glFogx(0x855A, 0x855B)
    assert state.fog == Fog.linear(3, 5.5, color=(1, 0.5, 0), index=32, hint="fastest", distance="radial")
    state.glFogi(0x855A, 0x2502)
    assert state.fog.distance == "signed"
    state.glFogi(0x8450, 0x8451)
    assert state.fog.distance == "coord"


def test_fixed_point_scales_numbers_and_colours_but_not_enums():
    state = gl.GLState()
    state.glFogxv(gl.GL_FOG_COLOR, [0x4000, 0x8000, 0x10000, 0])
    state.glFogx(gl.GL_FOG_MODE, gl.GL_EXP2)
    assert state.glGetFloatv(gl.GL_FOG_COLOR) == (0.25, 0.5, 1, 0)
    queried = [state.glGetFixedv(name) for name in (gl.GL_FOG_COLOR, gl.GL_FOG_MODE, gl.GL_FOG_END)]
    assert queried == [(0x4000, 0x8000, 0x10000, 0), gl.GL_EXP2, 0x10000]


def test_a_bad_call_raises_with_its_code_and_changes_nothing():
    state = gl.GLState()
    with pytest.raises(gl.GLError) as raised:
        state.glFogf(gl.GL_FOG_DENSITY, -0.2)
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == "glFogf(GL_FOG_DENSITY, -0.2): GL_INVALID_VALUE, density must be at least 0."
    assert (error.code, state.glGetFloatv(gl.GL_FOG_DENSITY), state.glGetError()) == (0x501, 1, 0)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e39, 10**400])
def test_a_value_that_is_not_finite_is_refused(value):
    state = gl.GLState(errors="flag")
    state.glFogf(gl.GL_FOG_END, value)
    state.glFogfv(gl.GL_FOG_COLOR, [0, value, 0, 0])
    assert (state.glGetError(), state.fog) == (gl.GL_INVALID_VALUE, Fog("off"))


@pytest.mark.parametrize("params", [[1, 1, 1], 0.5, None, "1111", [1, 1, "1", 1]])
def test_what_c_could_not_pass_raises_even_when_errors_are_flagged(params):
    with pytest.raises(FogError, match="must be"):
        gl.GLState(errors="flag").glFogfv(gl.GL_FOG_COLOR, params)


def test_the_attribute_stack_overflows_at_its_stated_depth():
    state = gl.GLState(errors="flag")
    for _ in range(state.glGetIntegerv(gl.GL_MAX_ATTRIB_STACK_DEPTH)):
        state.glPushAttrib(gl.GL_FOG_BIT)
    assert state.glGetError() == 0
    state.glPushAttrib(gl.GL_FOG_BIT)
    assert state.glGetError() == 0x503


def test_the_current_bit_saves_the_fog_coordinate():
    state = gl.GLState()
    state.glFogCoordfv([2])
    state.glPushAttrib(gl.GL_CURRENT_BIT)
    state.glFogCoordd(3)
    state.glPopAttrib()
    assert state.glGetDoublev(gl.GL_CURRENT_FOG_COORD) == 2


def test_a_copy_is_independent():
    state = gl.GLState()
    copy.copy(state).glEnable(gl.GL_FOG)
    assert not state.glIsEnabled(gl.GL_FOG)


@pytest.fixture(scope="module")
def driver(mesa):  # NVIDIA does not keep GL_FOG_INDEX
    with Context(mesa, "compatibility") as context:
        # Without this, Mesa's queries give the fog colour unclamped, as OpenGL 3.0 allows for float targets.
        context.call(lambda: context.gl.bind("ClampColor", "-uu")(0x891B, 1))
        context.call(lambda: context.ctx.simple_framebuffer((1, 1)).use())  # glBegin needs one
        yield context


# No current driver has SGIS_fog_function.
LIVE = [value for values in gl.CHOICES.values() for value in values if value != gl.GL_FOG_FUNC_SGIS]
ENUMS = st.sampled_from([*LIVE, 0x1234])
# Multiples of 1/4 are exact in 32 bits, and include the halves where rounding could go either way.
NUMBERS = st.integers(-8, 40).map(lambda quarters: quarters / 4)
NAMES = st.sampled_from([*gl.PARAMETERS, gl.GL_FOG_HINT, gl.GL_FOG, 0x1234])
CAPS = st.sampled_from([gl.GL_FOG, gl.GL_FOG, 0x1234])
# GL_CURRENT_BIT is left out: Mesa 22 does not always restore the fog coordinate, as the specification has it.
MASKS = [gl.GL_FOG_BIT, gl.GL_ENABLE_BIT, gl.GL_HINT_BIT, 0x4000, gl.GL_ALL_ATTRIB_BITS - gl.GL_CURRENT_BIT]
CALLS = st.one_of(
    st.tuples(st.just("Fogf -uf"), NAMES.filter(lambda name: name != gl.GL_FOG_COLOR), NUMBERS | ENUMS),
    st.tuples(
        st.just("Fogi -ui"), NAMES.filter(lambda name: name != gl.GL_FOG_COLOR), st.integers(-2, 9) | ENUMS
    ),
    st.tuples(st.just("Fogfv -up"), NAMES, st.tuples(*[NUMBERS] * 4)),
    st.tuples(
        st.just("Fogiv -up"), st.just(gl.GL_FOG_COLOR), st.tuples(*[st.integers(-(2**31), 2**31 - 1)] * 4)
    ),
    st.tuples(st.sampled_from(["Enable -u", "Disable -u", "IsEnabled bu"]), CAPS),
    st.tuples(st.just("Hint -uu"), st.sampled_from([gl.GL_FOG_HINT, 0x1234]), ENUMS),
    st.tuples(st.just("PushAttrib -u"), st.sampled_from(MASKS)),
    st.tuples(st.just("Begin -u"), st.sampled_from([gl.GL_POINTS, 0x1234])),
    st.tuples(st.just("FogCoordf -f"), NUMBERS),
    st.tuples(st.sampled_from(["PopAttrib -", "End -", "End -", "GetError u"])),
)
QUERIED = [*gl.PARAMETERS, gl.GL_FOG, gl.GL_FOG_HINT, gl.GL_CURRENT_FOG_COORD, gl.GL_ATTRIB_STACK_DEPTH]


RESET = [
    *(("Fogfv -up", name, tuple(np.resize(value, 4))) for name, value in gl.PARAMETERS.items()),
    ("Disable -u", gl.GL_FOG),
    ("Hint -uu", gl.GL_FOG_HINT, gl.GL_DONT_CARE),
    ("FogCoordf -f", 0),
]


def on_driver(entry_points, calls):
    def call(spelling, *args):
        element = ctypes.c_int if "iv" in spelling else ctypes.c_float
        args = [(element * 4)(*arg) if isinstance(arg, tuple) else arg for arg in args]
        return entry_points.bind(*spelling.split())(*args)

    def query(spelling, element, name):
        call(spelling, name, values := (element * 4)())
        return list(values)[: 4 if name == gl.GL_FOG_COLOR else 1]

    results = [call(*one) for one in calls]
    kinds = (
        ("GetFloatv -up", ctypes.c_float),
        ("GetIntegerv -up", ctypes.c_int),
        ("GetBooleanv -up", ctypes.c_ubyte),
    )
    values = [[query(*kind, name) for name in QUERIED] for kind in kinds]
    while query(*kinds[1], gl.GL_ATTRIB_STACK_DEPTH) != [0]:
        call("PopAttrib -")
    for reset in RESET:
        call(*reset)
    return results, values


@example([])  # the first to run, on a new context: the defaults
@given(st.lists(CALLS, min_size=5, max_size=15))
@pytest.mark.linux
def test_errors_and_queries_match_the_live_driver(driver, calls):
    state = gl.GLState(errors="flag")
    made = [*calls, ("End -",), ("GetError u",)]
    ours = [getattr(state, "gl" + spelling.split()[0])(*args) for spelling, *args in made]
    results, (floats, integers, booleans) = driver.call(on_driver, driver.gl, made)
    assert ours == results
    for at, name in enumerate(QUERIED):
        # 1e-7 is float32's rounding of a colour; as an integer that is 2**31 times as much.
        assert np.ravel(state.glGetFloatv(name)) == pytest.approx(floats[at], abs=1e-7)
        assert np.ravel(state.glGetIntegerv(name)) == pytest.approx(
            integers[at], abs=215 * (name == gl.GL_FOG_COLOR)
        )
        assert list(np.ravel(state.glGetBooleanv(name))) == booleans[at]


@pytest.mark.parametrize("call", ["glFogf", "glFogi", "glFogx"])
def test_a_scalar_call_cannot_set_the_colour(call):
    """As the specification says. Mesa 22 accepts it."""
    with pytest.raises(gl.GLError, match="GL_INVALID_ENUM"):
        getattr(gl.GLState(), call)(gl.GL_FOG_COLOR, 1)
