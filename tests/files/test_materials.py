"""The materials and textures of OBJ and PLY files, by the pictures that they give."""

import numpy as np
import pytest
from PIL import Image

from fogshade import Camera, Fog, FogError, read_meshes, reference

QUAD = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n"
GREEN, RED, BLACK = [0, 255, 0], [255, 0, 0], [0, 0, 0]


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8(pixels)).save(path)


def row(path, z=1, **options):
    """Its two pixels, lit from the camera."""
    camera = Camera.orthographic((2, 1), (0, 0, z), (0, 0, 0), height=1)
    picture = reference.render(read_meshes(path, **options), camera, Fog("off"), light=(0, 0, z))
    return picture[0, :, :3].tolist()


@pytest.fixture
def quad(tmp_path):
    def quad(statements, library="a.mtl"):
        (tmp_path / "model" / library).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "model" / library).write_text(f"newmtl m\n{statements}\n", encoding="utf-8")
        (tmp_path / "model/a.obj").write_text(f"mtllib {library}\n{QUAD}")
        return tmp_path / "model/a.obj"

    save(tmp_path / "model/two.png", [[GREEN, RED]])
    return quad


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("map_Kd -colorspace sRGB -bm 1e-2 -imfchan r two.png # a remark", [GREEN, RED]),
        ("map_Kd -o 0.5 0 0 two.png", [RED, GREEN]),
        ("map_Kd -s -1 1 two.png", [RED, GREEN]),
        ("map_Kd -o 1 -clamp on two.png", [RED, RED]),
        ("Kd 0 0 0\nKe 1 0 0", [RED, RED]),
        ("Kd 0\nmap_Ke two.png", [GREEN, RED]),
        ("Kd 1 0 0\nTr 0.6", [[102, 0, 0]] * 2),
        ("Kd 1,0 0,0 0,0\nTr 1", [RED, RED]),
    ],
)
def test_statements(quad, caplog, statements, expected):
    assert row(quad(statements)) == expected
    assert not caplog.text


@pytest.mark.parametrize(
    ("mask", "expected"),
    [([[255, 0]], BLACK), ([[(0, 0, 0, 255), (255, 255, 255, 0)]] * 2, BLACK), ([[255, 102]], [102, 0, 0])],
)
def test_a_map_of_opacity_is_its_alpha_or_else_its_grey(quad, tmp_path, mask, expected):
    save(tmp_path / "model/mask.png", mask)
    assert row(quad("map_Kd two.png\nmap_d mask.png")) == [GREEN, expected]


@pytest.mark.parametrize(
    ("library", "name", "place"),
    [
        ("materials/a.mtl", "g.png", "materials/g.png"),
        ("materials/a.mtl", "../art/g.png", "art/g.png"),
        ("materials/a.mtl", "g.png", "g.png"),
        ("a.mtl", "D:\\work\\art\\g.png", "Art/G.png"),
        ("a.mtl", "/home/ana/g.png", "Textures/g.png"),
        ("a.mtl", "n\u00e9voa.png", "ne\u0301voa.png"),
    ],
)
def test_a_texture_is_found_where_downloads_put_it(quad, tmp_path, library, name, place):
    save(tmp_path / "model" / place, [[GREEN]])
    assert row(quad(f"map_Kd {name}", library)) == [GREEN, GREEN]


def test_a_sibling_folder_is_read_once_it_is_named(quad, tmp_path, caplog):
    save(tmp_path / "textures/g.png", [[GREEN]])
    path = quad("Kd 1 1 1\nmap_Kd ../textures/g.png")
    assert row(path, assets=tmp_path) == [GREEN, GREEN] and not caplog.text
    assert row(path) == [[255] * 3] * 2 and "--assets" in caplog.text
    with pytest.raises(FogError, match="must be a folder"):
        row(path, assets=tmp_path / "texturs")


def test_two_textures_of_one_name_are_not_guessed_between(quad, tmp_path, caplog):
    for folder in "ab":
        save(tmp_path / folder / "g.png", [[GREEN]])
    assert row(quad("map_Kd g.png"), assets=tmp_path)[0] != GREEN and "could be" in caplog.text


@pytest.mark.parametrize(
    ("statements", "expected", "note"),
    [
        ("Kd 1 0 0\nd 0", RED, "drawn opaque"),
        ("Kd 1 0 0\nd 0\nnewmtl other\nd 1", BLACK, "cannot be seen"),
        ("Kd 1 0 0\nbump two.png", RED, "bump"),
        ("Kd 1 0 0\nmap_Kd a.obj", RED, "Drawing without it"),
    ],
)
def test_a_note_says_what_cannot_be_shown(quad, caplog, statements, expected, note):
    assert row(quad(statements))[0] == expected and note in caplog.text


def test_an_unknown_material_is_named(quad, caplog):
    path = quad("Kd 1 0 0")
    path.write_text(path.read_text().replace("usemtl m", "usemtl oak"))
    assert row(path)[0] == [255] * 3 and "'oak'" in caplog.text


@pytest.mark.parametrize("face", ["f 1 2 3 4", "f 1//1 2//1 3//1 4//1", "f 4//1 3//1 2//1 1//1"])
def test_both_sides_are_lit_however_a_face_is_wound(quad, face):
    path = quad("Kd 1 0 0")
    path.write_text(path.read_text().replace("f 1/1 2/2 3/3 4/4", f"vn 0 0 1\n{face}"))
    assert row(path) == row(path, z=-1) == [RED, RED]


def test_each_face_of_a_ply_takes_its_own_texture(tmp_path):
    save(tmp_path / "0.png", [[RED]])
    save(tmp_path / "1.png", [[GREEN]])
    (tmp_path / "a.ply").write_text(
        "ply\nformat ascii 1.0\ncomment TextureFile 0.png\ncomment TextureFile 1.png\nelement vertex 4\n"
        "property float x\nproperty float y\nproperty float z\nelement face 2\n"
        "property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber\n"
        "end_header\n-2 0 0\n0 -2 0\n0 2 0\n2 0 0\n3 0 1 2 6 0 0 0 0 0 0 1\n3 1 3 2 6 0 0 0 0 0 0 0\n"
    )
    assert row(tmp_path / "a.ply") == [GREEN, RED]
