import numpy as np
import pytest

from fogshade import Camera, Fog, FogError, Mesh, reference
from fogshade.legacy import iris, palette


@pytest.mark.parametrize(
    ("mode", "curve", "hint"),
    [(2, "exp", "fastest"), (4, "exp", "nicest"), (6, "exp2", "fastest"), (7, "exp2", "nicest")],
)
def test_density_one_is_opaque_at_distance_one(mode, curve, hint):
    machine = iris.IrisState()
    machine.fogvertex(mode, [1, 0.6, 0.6, 0.7])
    assert machine.fog.mode == "off", "defining fog must not turn it on"
    machine.fogvertex(iris.FG_ON, None)
    fog = machine.fog
    assert (fog.mode, fog.hint, fog.color) == (curve, hint, (0.6, 0.6, 0.7))
    assert reference.factor(fog, 1.0) == pytest.approx(1 / 255)


@pytest.mark.parametrize(("mode", "hint"), [(3, "fastest"), (5, "nicest")])
def test_linear_fog_takes_five_numbers(mode, hint):
    machine = iris.IrisState()
    machine.fogvertex(iris.FG_ON)
    machine.fogvertex(mode, np.array([3, 5, 1, 0, 0]))
    assert machine.fog == Fog.linear(3, 5, color=(1, 0, 0), hint=hint)


def cued(near, far):
    machine = iris.IrisState()
    machine.lsetdepth(near, far)
    machine.lRGBrange(0, 0, 0, 255, 255, 255, near, far)
    assert not machine.getdcm()
    machine.depthcue(True)
    assert machine.getdcm()
    return machine


@pytest.mark.parametrize("depths", [(0, 0x7FFFFF), (0x7FFFFF, 0), (-0x800000, 0x7FFFFF)])
def test_the_icosahedrons_vertices_get_the_true_depth_cue_greys(renderer, depths):
    camera, fog = Camera.perspective((1, 1), near=3, far=5), cued(*depths).fog
    points = [
        Mesh([(0, 0, z - 4)], primitive="points", colors=(1, 0, 0))
        for z in (0.8506508, 0.5257311, 0, -0.5257311, -0.8506508)
    ]
    greys = [255 * renderer.render(point, camera, fog, dtype="float32")[0, 0, 1] for point in points]
    assert greys == pytest.approx([224.8, 168, 95.6, 40.1, 11.8], abs=0.05)  # they are given to one decimal


def test_depth_cueing_is_linear_on_the_screen_between_its_vertices(renderer):
    """A wall from the near plane at the picture's left to the far plane at its right."""
    wall = Mesh([(-1, -1, -1), (-1, 1, -1), (100, -100, -100), (100, 100, -100)], [0, 1, 2, 2, 1, 3])
    picture = renderer.render(
        wall, Camera.perspective((8, 8), fov_y=90, near=1, far=100), cued(0, 0x7FFFFF).fog, dtype="float32"
    )
    assert picture[4, :, 0] == pytest.approx(1 - (np.arange(8) + 0.5) / 8, abs=1e-5)  # float32


def test_lshaderange_cues_colour_indices(renderer):
    machine = cued(0, 1000)
    machine.lshaderange(16, 48, 0, 500)
    point = Mesh([(0, 0, -0.25)], primitive="points", color_indices=48)
    index = renderer.render(point, Camera.orthographic((1, 1), near=0, far=1), machine.fog, output="index")
    assert index[0, 0] == pytest.approx(32, abs=1e-3)  # halfway from 48 to 16; 32 times float32's error in f


@pytest.mark.parametrize(
    ("call", "args", "words"),
    [
        ("fogvertex", (9, None), "mode must be one of"),
        ("fogvertex", (iris.FG_VTX_LIN, [1, 2, 0, 0]), "start, end, r, g, b"),
        ("fogvertex", (iris.FG_VTX_EXP, [-1, 0, 0, 0]), "density must be at least 0"),
        ("lsetdepth", (0, 0.8), "must differ"),
        ("lRGBrange", (0, 0, 0, 256, 0, 0, 0, 1), "from 0 to 255"),
        ("lshaderange", (-1, 2, 0, 1), "whole number"),
    ],
)
def test_a_bad_call_is_named_and_changes_nothing(call, args, words):
    machine = cued(0, 100)
    before = machine.fog
    with pytest.raises(FogError, match=words):
        getattr(machine, call)(*args)
    assert machine.fog == before


def test_indices_round_and_wrap_at_the_palettes_length():
    greys = palette.ramp(16, 32)
    colors = palette.to_colors(np.float32([[16, 16.6, 47], [48, 256 + 16, -239]]), greys)
    assert colors.dtype == np.uint8 and (colors == colors[..., :1]).all()
    assert colors[..., 0].tolist() == [[255, 247, 0], [0, 255, 247]]


@pytest.mark.parametrize(
    "call",
    [
        lambda: palette.ramp(250, 32),
        lambda: palette.to_colors([[np.nan]], np.zeros((4, 3))),
        lambda: palette.to_colors([[0]], [1, 2, 3]),
    ],
)
def test_a_bad_palette_or_index_is_refused(call):
    with pytest.raises(FogError, match="must"):
        call()
