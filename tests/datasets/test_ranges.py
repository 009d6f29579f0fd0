"""A data set in one command: ranges, seeds, factor maps and the manifest."""

import csv
from pathlib import Path

import numpy as np
import pytest

from fogshade import Fog, read_image, write_image
from fogshade.datasets import DepthFormat, FogRanges, Recipe, fog_folders

NAMES = "=a.png", "b.png", "city/b.png"
RANGE = "--visibility", "40..400", "--seed", 5


@pytest.fixture
def command(data):
    for seed, name in enumerate(NAMES):
        data.pair(Path("rgb", name), Path("depth", name), seed)
    return "apply", "rgb", "depth", *data.flags


def manifest(folder="out"):
    with Path(folder, "manifest.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_manifest_tells_how_each_output_was_made(cli, data, command):
    assert cli(*command, "-o", "out", *RANGE, "--with-factor")[0] == 0
    rows = manifest()
    assert [row["output"] for row in rows] == ["./=a.png", "b.png", "city/b.png"]
    assert len({row["density"] for row in rows}) == 3
    for row in rows:
        assert 40 <= float(row["visibility"]) <= 400 and row["color_g"] == "0.8"
        assert Fog.from_json(row["fog"]).density == float(row["density"])
        data.check(Path("out", row["output"]), row["picture"], row["depth"], float(row["visibility"]))
        f = np.exp(-float(row["density"]) * read_image(row["depth"]) / 1000)
        np.testing.assert_allclose(read_image(Path("out", row["factor"])) / 65535, f, atol=2e-5)  # one level


def test_a_factor_map_is_never_left_beside_a_picture_in_another_fog(cli, command):
    cli(*command, "-o", "out", "--visibility", 50, "--with-factor")
    before = Path("out/b.png").read_bytes()
    status, _, said = cli(*command, "-o", "out", "--visibility", 20)
    assert status == 2 and "no longer match" in said and Path("out/b.png").read_bytes() == before
    for factor in Path("out").rglob("*-factor.png"):
        factor.unlink()
    assert "3 of 3" in cli(*command, "-o", "out", "--visibility", 20)[1]


def test_a_draw_is_the_same_on_any_threads_among_other_pictures_and_alone(cli, command):
    cli(*command, "-o", "out", *RANGE, "--threads", 3)
    cli("apply", "rgb/b.png", "depth/b.png", *command[3:], "-o", "b.png", *RANGE)
    Path("rgb/=a.png").unlink()
    cli(*command, "-o", "one", *RANGE, "--threads", 1)
    assert manifest("one") == manifest()[1:]
    assert Path("b.png").read_bytes() == Path("out/b.png").read_bytes()
    assert "2 of 2 pairs fogged" in cli(*command, "-o", "one", *RANGE, "--seed", 6)[1]


def test_a_resumed_run_has_the_manifest_of_a_whole_one(command):
    ranges, recipe = FogRanges(Fog(), {"density": (0, 0.1)}), Recipe(DepthFormat(0.001), auto_color=True)

    def stop(summary):
        if summary.fogged:
            raise KeyboardInterrupt

    fog_folders("rgb", "depth", "whole", ranges, recipe)
    with pytest.raises(KeyboardInterrupt):
        fog_folders("rgb", "depth", "out", ranges, recipe, progress=stop)
    assert len(manifest()) == 1
    Path("out/manifest.csv").unlink()  # as a killed run leaves it
    assert fog_folders("rgb", "depth", "out", ranges, recipe).skipped == 1
    assert manifest() == manifest("whole") and len({row["color_r"] for row in manifest()}) > 1


def test_several_densities_and_seeds_get_folders_and_earlier_rows_stay(cli, data, command):
    assert cli("apply", "--density", 0.01, 0.02, *command[1:], "-o", "out")[0] == 0
    data.check("out/density-0.02/b.png", "rgb/b.png", "depth/b.png", np.log(20) / 0.02)
    assert cli(*command, "-o", "out", "--color", "0.7,0.7,0.7..#ffffff", "--seed", 1, 2)[0] == 0
    folders = [row["output"].split("/")[0] for row in manifest()]
    assert folders == [name for name in ("density-0.01", "density-0.02", "seed-1", "seed-2") for _ in NAMES]
    assert len({row["color_r"] for row in manifest()[6:]}) == 6


def test_factor_maps_are_added_to_a_finished_set_once(cli, command):
    flags = *command, "-o", "out", *RANGE
    cli(*flags)
    assert "3 of 3" in cli(*flags, "--with-factor")[1]
    assert all("3 already done" in cli(*flags, *more)[1] for more in (["--with-factor"], []))


@pytest.mark.parametrize(("suffix", "sky"), [("png", np.uint8([190, 200, 210])), ("exr", [0.52, 0.57, 0.64])])
def test_an_automatic_colour_makes_the_far_ground_meet_the_sky(cli, data, suffix, sky):
    color, depth = np.zeros((20, 20, 3), np.asarray(sky).dtype), np.full((20, 20), 900.0)
    color[:8], depth[:8] = sky, np.inf
    write_image(f"a.{suffix}", color)
    np.save("d.npy", depth)
    assert (
        cli("apply", f"a.{suffix}", "d.npy", "-o", f"b.{suffix}", "--color", "Auto", "--density", 1)[0] == 0
    )
    np.testing.assert_allclose(read_image(f"b.{suffix}")[-1, 0], sky, rtol=0.005)  # half an 8-bit level


def test_a_list_gives_the_pairs_and_a_folder_their_skies(cli, data, command):
    Path("list.csv").write_text("rgb/b.png,depth/city/b.png\nrgb/gone.png,depth/b.png\n")
    status, _, said = cli("apply", "--pairs", "list.csv", *data.flags, "-o", "out", "--visibility", 50)
    assert status == 2 and "gone.png: No such file" in said
    data.check("out/rgb/b.png", "rgb/b.png", "depth/city/b.png", 50)

    write_image("sky/city/b_mask.png", np.full(data.size, 255, np.uint8))
    status, _, said = cli(*command, "-o", "skies", "--sky", "sky")
    assert (status, said.count("has no sky mask")) == (2, 2)
    assert (read_image("skies/city/b.png") == (153, 204, 255)).all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o out --visibility 0..9", "above 0"),
        ("-o out --max-opacity 0.5..2", "from 0 to 1"),
        ("-o out --offset 1...2", "LOW..HIGH"),
        ("-o out --density 0,01", "spaces between"),
        ("-o out --density 1..2 --visibility 9", "only one"),
        ("-o out --factor --with-factor", "one of them"),
        ("-o out --pairs twice.txt", "would both be written"),
        ("-o rgb --pairs once.txt", "replace an input"),
        ("-o mine", "would be replaced"),
    ],
)
def test_a_bad_set_is_refused_and_nothing_is_lost(cli, command, flags, message):
    Path("once.txt").write_text("b.png b.png")
    Path("twice.txt").write_text("b.png b.png\nb.png city/b.png")
    Path("mine").mkdir()
    Path("mine/manifest.csv").write_text("my,own\n1,2")
    before = {path: path.read_bytes() for path in Path().rglob("[!.]*.*")}
    status, _, said = cli(*command, *flags.split())
    assert (status, said.count("\n")) == (2, 1) and message in said
    assert {path: path.read_bytes() for path in Path().rglob("[!.]*.*")} == before


@pytest.mark.parametrize(
    ("same_fog", "groups"), [("folder", [0, 0, 2]), ("name", [0, 1, 1]), (1, [0, 0, 2]), (0, [0, 0, 0])]
)
def test_a_clip_or_a_stereo_pair_shares_its_fog_and_its_airlight(cli, command, same_fog, groups):
    command = *command, "-o", "out", *RANGE, "--color", "auto", "--same-fog", same_fog
    assert cli(*command)[0] == 0
    for column in ("density", "color_r"):
        values = [row[column] for row in manifest()]
        assert [values.index(value) for value in values] == groups
    assert "3 already done" in cli(*command)[1]


def test_an_unknown_way_to_share_is_refused(cli, command):
    status, _, said = cli(*command, "-o", "out", "--same-fog", "clip")
    assert status == 2 and "folder, name, or a number" in said
