"""`fogshade fit` prints a fog that `apply` takes, and its quality beside it."""

import numpy as np
import pytest

from fogshade import Fog, read_image, write_image
from fogshade.files.images import write_picture

FOG = Fog.exp(0.04, color=(0.6, 0.66, 0.74), distance="radial")


@pytest.fixture
def files(view, tmp_path):
    floor = view()
    paths = [tmp_path / name for name in ("clear.png", "névoa 1.PNG", "depth.png")]
    write_image(paths[0], floor.clear)
    write_image(paths[1], floor.draw(FOG))
    write_image(paths[2], np.rint(np.nan_to_num(floor.depth, posinf=0) * 100).astype(np.uint16))
    fov = 2 * np.degrees(np.arctan(1 / floor.camera.projection[1, 1]))
    return paths, ("--depth-scale", 0.01, "--holes", "far", "--fov-y", fov)


def test_the_printed_fog_redraws_the_picture_through_apply(cli, files, tmp_path):
    (clear, foggy, depth), flags = files
    status, out, err = cli("fit", clear, foggy, depth, *flags)
    assert status == 0 and Fog.from_json(out).distance == "radial"
    assert "Found exp fog (density 0.0" in err and "median error" in err

    saved, again = tmp_path / "fog.json", tmp_path / "again.png"
    assert cli("fit", clear, foggy, depth, *flags, "-o", saved)[:2] == (0, "")
    assert saved.read_text() == out
    assert cli("apply", clear, depth, *flags, "--fog", saved, "-o", again)[0] == 0
    assert np.abs(read_image(again).astype(int) - read_image(foggy)).max() <= 2


def test_a_picture_stored_as_light_gives_the_same_fog(cli, files):
    (clear, foggy, depth), flags = files
    write_picture(clear.with_suffix(".exr"), read_image(clear))
    found = Fog.from_json(cli("fit", clear.with_suffix(".exr"), foggy, depth, *flags)[1])
    assert found.space == "encoded" and found.density == pytest.approx(0.04, rel=0.01)


def test_without_a_camera_it_says_what_was_not_tried(cli, files):
    paths, flags = files
    status, _, err = cli("fit", *paths, *flags[:-2])
    assert status == 0 and "With no camera, radial" in err


def test_bad_input_prints_no_fog_and_loses_nothing(cli, files):
    (clear, foggy, depth), flags = files
    before = foggy.read_bytes()
    for words, message in (
        ((clear, foggy, depth), "--depth-scale"),
        ((clear, "gone.png", depth, *flags), "cannot read gone.png"),
        ((clear, foggy, depth, *flags, "-o", foggy), "is also an input"),
    ):
        status, out, err = cli("fit", *words)
        assert (status, out) == (2, "") and message in err
    assert foggy.read_bytes() == before
