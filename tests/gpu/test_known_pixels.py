"""Pictures with closed forms. Each test judges the GPU and the reference's rasteriser alike."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fogshade import Camera, Fog, FogError, Height, Mesh, PixelBlock, Sun, reference

CAMERA = Camera.perspective((33, 33), fov_y=90, near=0.5, far=100)
CENTRE = 16, 16
FLOAT32 = 1e-5  # allows for float32 and the driver's exp(); one 8-bit level is 4e-3


@pytest.fixture(params=["gpu", "reference"])
def render(request, renderer):
    return renderer.render if request.param == "gpu" else reference.render


def quad(depth, half=10, **fields):
    return Mesh([(x, y, -depth) for y in (half, -half) for x in (-half, half)], [0, 1, 2, 2, 1, 3], **fields)


def test_fastest_interpolates_the_factor_and_nicest_the_distance(render):
    ramp = Mesh([(-1, 9, -1), (1, 9, -41), (-1, -9, -1), (1, -9, -41)], [0, 1, 2, 2, 1, 3])
    camera = Camera.orthographic((33, 33), near=0, far=50)
    f = {
        hint: render(ramp, camera, Fog.exp(0.1, hint=hint), output="factor")[CENTRE]
        for hint in ("nicest", "fastest")
    }
    assert f == pytest.approx(
        {"nicest": math.exp(-2.1), "fastest": (math.exp(-0.1) + math.exp(-4.1)) / 2}, abs=FLOAT32
    )


def test_radial_distance_is_exact_all_over_one_large_quad(render):
    across = ((np.arange(33) + 0.5) * 2 / 33 - 1) * 10
    exact = np.exp(-0.1 * np.sqrt(across**2 + across[:, None] ** 2 + 100))
    assert (
        np.abs(render(quad(10), CAMERA, Fog.exp(0.1, distance="radial"), output="factor") - exact).max()
        < FLOAT32
    )


def test_a_floor_crossing_the_eye_plane_is_clear_underfoot(render):
    floor = Mesh([(x, -1, z) for z in (64, -64) for x in (-64, 64)], [0, 1, 2, 2, 1, 3])
    depth = 1 / ((np.arange(20, 33) + 0.5) * 2 / 33 - 1)
    f = render(floor, CAMERA, Fog.exp(0.1), output="factor")[20:, 16]
    assert f == pytest.approx(np.exp(-0.1 * depth), abs=1e-3)  # corners snap to 1/256 of a pixel


def test_row_zero_is_the_top_and_a_texture_stands_upright(render):
    texture = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    mesh = quad(10, uvs=[(0, 0), (1, 0), (0, 1), (1, 1)], texture=texture)
    assert (render(mesh, replace(CAMERA, size=(2, 2)), Fog("off"))[..., :3] == texture).all()


@pytest.mark.parametrize(("space", "level"), [("encoded", 128), ("linear", 188)])
def test_white_in_half_black_fog(render, space, level):
    camera = Camera.orthographic((33, 33))
    assert render(quad(1), camera, Fog.linear(0, 2, space=space))[CENTRE].tolist() == [level] * 3 + [255]


@pytest.mark.parametrize("space", ["encoded", "linear"])
@pytest.mark.parametrize("color", [(0.5, 0.7, 0.3), (0.1, 0.9, 0.02), (0.123, 0.456, 0.789)])
def test_pure_fog_has_the_bytes_of_the_background(render, space, color):
    picture = render(quad(20), CAMERA, Fog.linear(0, 5, color=color, space=space))
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) == 1


def test_fog_leaves_alpha_and_the_clear_colour_alone(render):
    picture = render(
        quad(20, colors=(1, 1, 1, 0.25)), CAMERA, Fog.exp(9), background=(1, 0, 0, 0), dtype="float32"
    )
    assert picture[CENTRE] == pytest.approx((0, 0, 0, 0.25), abs=FLOAT32)
    assert picture[0, 0].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("blend", "color", "expected"),
    [
        ("additive", (0, 0, 0, 1), 0.4),
        ("additive", (0.6, 0.6, 0.6, 1), 0.7),
        ("multiply", (0.5, 0.5, 0.5, 1), 0.3),
        ("premultiplied", (0.2, 0.2, 0.2, 0.25), 0.5),
        ("alpha", (0.2, 0.2, 0.2, 0.5), 0.45),
    ],
)
def test_blended_surfaces_fade_to_what_changes_nothing(render, blend, color, expected):
    fog = Fog.linear(0, 10, color=(0.8, 0.8, 0.8))
    picture = render(
        quad(5, colors=color, blend=blend), CAMERA, fog, background=(0.4, 0.4, 0.4), dtype="float32"
    )
    assert picture[CENTRE] == pytest.approx([expected] * 3 + [1], abs=FLOAT32)


def test_blended_surfaces_come_after_opaque_ones_and_hide_behind_them(render):
    glass, hidden = (quad(depth, colors=(0.25, 0, 0), blend="additive") for depth in (2, 9))
    picture = render([glass, hidden, quad(5, colors=(0, 1, 0)), glass], CAMERA, Fog("off"), dtype="float32")
    assert picture[CENTRE] == pytest.approx((0.5, 1, 0, 1), abs=FLOAT32)


def test_flat_shading_takes_the_last_colour_and_still_interpolates_fog(render):
    mesh = Mesh([(-9, -9, -2), (9, -9, -8), (0, 9, -5)], colors=np.eye(3), flat=True)
    red, green, blue, _ = render(mesh, CAMERA, Fog.linear(0, 10, hint="fastest"))[16, 14:19].T
    assert not red.any() and not green.any()
    assert (np.diff(blue.astype(int)) < 0).all()


def test_the_light_follows_lambert(render):
    mesh = quad(5, normals=[(0, 0, 2)] * 4)
    for light, grey in (((0, 0, 1), 1), ((0, 3**0.5, 1), 0.65), ((0, 0, -1), 0.3)):
        assert render(mesh, CAMERA, Fog("off"), light=light, dtype="float32")[CENTRE][0] == pytest.approx(
            grey, abs=FLOAT32
        )


def test_the_maps(render):
    mesh, fog = quad(5, 2, color_indices=16), Fog.linear(1, 6, index=32)
    maps = {name: render(mesh, CAMERA, fog, output=name) for name in ("depth", "factor", "index")}
    assert {(value.shape, value.dtype.name) for value in maps.values()} == {((33, 33), "float32")}
    assert [value[CENTRE] for value in maps.values()] == pytest.approx([5, 0.2, 16 + 0.8 * 32], rel=FLOAT32)
    assert [value[0, 0] for value in maps.values()] == [math.inf, 0, 0]


def test_an_eye_w_other_than_one_is_divided(render):
    scaled = np.c_[quad(5).positions, np.ones(4)] * [[1], [2], [3], [0.5]]
    f = render(Mesh(scaled, quad(5).indices), CAMERA, Fog.exp(0.1), output="factor")
    assert np.abs(f - math.exp(-0.5)).max() < FLOAT32


def test_the_sky_is_a_ray_to_infinity(render):
    camera = Camera.perspective((33, 33), target=(0, 0.5, -(0.75**0.5)), fov_y=90)
    fog = Fog.exp(0.02, distance="radial", height=Height(0.1), color=(0.2, 0.2, 0.2))
    assert render([], camera, fog, output="factor")[[16, 32], 16] == pytest.approx(
        [math.exp(-0.4), 0], abs=FLOAT32
    )
    sky = render([], camera, fog, sky=(1, 1, 1), dtype="float32")
    assert sky[CENTRE][0] == pytest.approx(0.2 + 0.8 * math.exp(-0.4), abs=FLOAT32)


@pytest.mark.parametrize("options", [{}, {"sky": (1, 0, 0)}])
def test_a_surface_on_the_far_plane_is_drawn(render, options):
    camera = Camera.orthographic((1024, 512), near=0, far=4)
    assert (render(quad(4), camera, Fog("off"), **options) == 255).all()


def test_the_horizon_has_no_seam_under_a_sun(render):
    floor = Mesh([(x, -1, z) for z in (0, -90) for x in (-90, 90)], [0, 1, 2, 2, 1, 3])
    fog = Fog.exp(2, color=(0.3, 0.3, 0.3), sun=Sun((0, 0, -1), (0.6, 0.4, 0), 2))
    column = render(floor, CAMERA, fog)[13:20, 16].astype(int)
    assert column[3, 0] == 230
    assert np.abs(column - column[::-1]).max() <= 1


def test_a_pixel_block_stands_on_its_raster_position_and_takes_its_distance(render):
    pixels = np.arange(18).reshape(2, 3, 3) / 17
    camera = replace(CAMERA, size=(32, 32))
    picture = render(PixelBlock(pixels, (0, 0, -4)), camera, Fog.linear(0, 8), dtype="float32")[..., :3]
    assert picture[14:16, 16:19] == pytest.approx(pixels / 2, abs=FLOAT32)
    assert picture.sum() == pytest.approx(pixels.sum() / 2, abs=1e-4)


def test_a_bitmap_draws_only_its_set_bits(render):
    bits, camera, fog = np.eye(3, dtype=bool), replace(CAMERA, size=(32, 32)), Fog.linear(0, 8, index=10)
    block = PixelBlock(bits, (0, 0, -4), color=(1, 0, 0), color_index=7)
    assert (
        render([quad(9), block], camera, fog, output="index")[13:16, 16:19] == np.where(bits, 12, 10)
    ).all()
    assert (render(block, camera, fog)[13:16, 16:19, 0] == bits * 128).all()


def test_a_block_whose_raster_position_is_clipped_draws_nothing(render):
    assert not render(PixelBlock(np.ones((20, 20, 3)), (-4.1, 0, -4)), CAMERA, Fog("off"))[..., :3].any()


def test_pixels_under_the_alpha_cutoff_are_not_drawn(render):
    leaf = quad(2, colors=(1, 0, 0, 0.4), alpha_cutoff=0.5)
    assert render([leaf, quad(5)], CAMERA, Fog("off"), output="depth")[CENTRE] == pytest.approx(5)


def test_multisampling_softens_an_edge(render):
    half = Mesh([(0, -9, -1), (9, 0, -1), (0, 9, -1)])
    assert render(half, CAMERA, Fog("off"), samples=4)[16, 15:18, 0] == pytest.approx(
        [0, 127.5, 255], abs=0.5
    )


@pytest.mark.parametrize("hint", ["nicest", "fastest"])
def test_multisampling_leaves_no_seam_between_triangles(render, hint):
    floor = Mesh(
        [(x, -1, z) for z in (0, -90) for x in (-90, 90)],
        [0, 1, 2, 2, 1, 3],
        colors=[(0.5,) * 4] * 4,
        fog_coords=5,
    )
    fog = Fog.linear(0, 10, distance="coord", hint=hint)
    picture = render(floor, CAMERA, fog, samples=4, dtype="float32")[18:]
    assert np.abs(picture - (0.25, 0.25, 0.25, 0.5)).max() < FLOAT32


def test_far_from_the_origin_nothing_blurs(render):
    far = np.array([4e8, 3e8, -6e8])
    camera = Camera.perspective((33, 33), far, far - (0, 0, 1), fov_y=90)
    moved = np.eye(4)
    moved[:3, 3] = far
    for mesh in (
        Mesh(quad(5.25).positions + far, quad(1).indices),
        quad(5.25, transform=moved),
        quad(5.25, transform=[moved]),
    ):
        assert render(mesh, camera, Fog(), output="depth")[CENTRE] == pytest.approx(5.25, abs=FLOAT32)


def test_flt_max_as_the_end_means_no_fog(render):
    assert render(quad(5), CAMERA, Fog.linear(0, 3.4028234e38), output="factor")[CENTRE] == pytest.approx(
        1, abs=FLOAT32
    )


def test_empty_meshes_draw_nothing(render):
    empty = [Mesh(np.empty((0, 3))), replace(quad(5), indices=[]), quad(5, transform=np.empty((0, 4, 4)))]
    assert np.isinf(render(empty, CAMERA, Fog(), output="depth")).all()


def test_out_is_filled_and_returned(render):
    out = np.zeros((33, 33, 4), np.uint8)
    assert render(quad(1), CAMERA, Fog("off"), out=out) is out
    assert (out == 255).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dtype": "int32"}, "dtype"),
        ({"output": "normal"}, "output"),
        ({"samples": 99}, "samples"),
        ({"background": (2, 0, 0)}, "background"),
        ({"background": (0, 0, 0), "sky": (1, 1, 1)}, "background"),
        ({"out": np.zeros((33, 33, 3), np.uint8)}, "out"),
        ({"out": np.zeros((33, 66, 4), np.uint8)[:, ::2]}, "out"),
    ],
)
def test_bad_options_are_refused(render, options, cause):
    with pytest.raises(FogError, match=f"^{cause}"):
        render(quad(1), CAMERA, Fog(), **options)
