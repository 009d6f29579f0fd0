import numpy as np
import pytest

from fogshade import Fog, read_image, write_image

WALL = "v -9 -9 -10\nv 9 -9 -10\nv 9 9 -10\nv -9 9 -10\nf 1 2 3 4\n"
FACING = "--eye", "0,0,0", "--target", "0,0,-1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wall.obj").write_text(WALL)
    return tmp_path


@pytest.fixture
def rendered(cli):
    def run(*argv, to="out.npy"):
        assert cli("render", *argv, "-o", to) == (0, "", "")
        return np.load(to) if to.endswith(".npy") else read_image(to)

    return run


def test_with_no_flags_it_draws_the_landscape(rendered):
    picture = rendered(to="fog.png")
    assert picture.shape == (720, 1280, 4) and picture.dtype == np.uint8
    assert picture[0, 0].tolist() == [255, 224, 201, 255] and picture[..., :3].min() < 40


@pytest.mark.parametrize(
    "flags, f",
    [
        (["--density", 0.05], np.exp(-0.25)),  # a mesh file's mode is exp2
        (["--mode", "exp", "--density", 0.1], np.exp(-1)),
        (["--mode", "linear", "--start", 5, "--end", 25], 0.75),
        (["--visibility", 10], 0.05),
        (["--fog", "fog.json"], 0.5),
    ],
)
def test_fog_flags_reach_the_picture(rendered, folder, flags, f):
    (folder / "fog.json").write_text(Fog.linear(0, 20).to_json())
    # 1e-5 allows for float32 and the driver's exp().
    assert rendered("wall.obj", *FACING, "--size", "8x6", "--map", "factor", *flags) == pytest.approx(
        np.full((6, 8), f), abs=1e-5
    )


@pytest.mark.parametrize(
    "flags, columns",
    [(["--fov", 90], 36), (["--span", 36], 20), (["--fov", 90, "--far", 9], 0), (["--near", 11], 0)],
)
def test_camera_flags_set_the_view(rendered, flags, columns):
    depth = rendered("wall.obj", *FACING, "--size", "60x40", "--map", "depth", *flags)
    assert np.isfinite(depth[20]).sum() == columns
    assert depth[np.isfinite(depth)] == pytest.approx(10, abs=1e-5)  # float32


def test_fov_turns_an_orthographic_scene_to_perspective(rendered):
    depth = rendered("five-spheres", "--fov", 140, "--size", "200x200", "--map", "depth")
    assert (depth < 2).sum() > 4 * (np.isfinite(depth) & (depth > 4)).sum() > 0


def test_the_background_is_not_fogged_and_replaces_a_scenes_sky(rendered):
    assert rendered("valley", "--size", "32x18", "--background", "#10203000")[0, 16].tolist() == [
        16,
        32,
        48,
        0,
    ]


def test_edges_are_smooth_unless_one_sample_is_asked_for(rendered):
    flags = "wall.obj", "--size", "32x32", "--mode", "off", "--cue-color", "1,1,1", "--color", "0,0,0"
    assert len(np.unique(rendered(*flags))) > 2 and len(np.unique(rendered(*flags, "--samples", 1))) == 2


@pytest.mark.parametrize("flags, to", [([], "out.exr"), (["--dtype", "float32"], "out.png")])
def test_a_deep_format_gets_more_than_eight_bits(rendered, flags, to):
    picture = rendered("depth-cue", "--size", "8x8", "--color", "0.123,0,0", *flags, to=to)
    stored = 0.123 if flags else ((0.123 + 0.055) / 1.055) ** 2.4  # EXR holds light
    assert picture[0, 0, 0] / (65535 if flags else 1) == pytest.approx(stored, abs=1 / 65535)


def test_a_glow_past_white_is_kept_by_a_float_format_and_clipped_by_the_others(rendered):
    flags = "valley", "--size", "32x18", "--dtype", "float32"
    assert rendered(*flags).max() > 1.1 and rendered(*flags, to="out.png").max() == 65535


@pytest.mark.parametrize(
    "argv, words",
    [
        ("nowhere", "landscape, valley"),
        ("missing.glb", "cannot read missing.glb"),
        ("--start 3", "--start has no effect in exp mode"),
        ("depth-cue --density 1", "--density has no effect in linear mode"),
        ("--density nan", "finite"),
        ("--size 0x5", "from 1 to 16,384"),
        ("--size 99999x99999", "from 1 to 16,384"),
        ("--size 640", "WIDTHxHEIGHT"),
        ("--samples 3", "power of two"),
        ("--samples 33", "--samples must"),
        ("--background 255,0,0", "divide by 255"),
        ("--eye 1,2", "three numbers"),
        ("--eye 1,2,3 --target 1,2,3", "must differ"),
        ("--fov 180", "between 0 and 180"),
        ("--span 0", "above 0"),
        ("--fov 40 --span 3", "only one"),
        ("--near 5 --far 2", "beyond near"),
        ("--near 0", "above 0"),
        ("--index 3", "--index has no effect on a colour picture"),
        ("index-fog --samples 4", "--samples has no effect on a colour-index scene"),
        ("--map factor --color 1,0,0", "--color has no effect on the factor map"),
        ("--map depth --density 1 -o old.npy", "--density has no effect on the depth map"),
        ("--map depth", ".exr"),
        ("--output depth", "--map depth"),
        ("-o old.xyz", "must end in"),
        ("-o old.png/below.png", "cannot write"),
        ("--device 99", "does not exist"),
    ],
)
def test_bad_input_is_one_message_and_leaves_the_old_picture(cli, folder, argv, words):
    (folder / "old.png").write_bytes(b"old")
    status, out, err = cli("render", "-o", "old.png", "--size", "8x8", *argv.split())
    assert (status, out) == (2, "") and words in err and err.count("\n") == 1
    assert (folder / "old.png").read_bytes() == b"old" and len(list(folder.iterdir())) == 2


@pytest.mark.linux
def test_an_output_never_replaces_the_mesh_or_its_texture(cli, rendered, folder):
    (folder / "link.png").symlink_to("wall.obj")
    assert "also an input" in cli("render", "wall.obj", "-o", "link.png")[2]

    write_image("tile.png", np.full((2, 2, 3), 200, np.uint8))
    before = (folder / "tile.png").read_bytes()
    (folder / "tile.mtl").write_text("newmtl m\nmap_Kd tile.png\n")
    (folder / "tile.obj").write_text(
        "mtllib tile.mtl\nusemtl m\nvt 0 0\n" + WALL.replace("f 1 2 3 4", "f 1/1 2/1 3/1")
    )
    (folder / "material.png").symlink_to("tile.mtl")
    for name in ("tile.png", "material.png"):
        assert f"{name} is also an input" in cli("render", "tile.obj", "-o", name)[2]
    (folder / "view.png").write_bytes(before)  # a copy of the texture is no input
    assert (folder / "tile.png").read_bytes() == before
    for width in (4, 5):  # its own earlier picture is no texture
        assert rendered("tile.obj", "--size", f"{width}x4", to="view.png").shape == (4, width, 4)
