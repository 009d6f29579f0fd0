"""fogshade apply on folders."""

import errno
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest

from fogshade import Fog, read_image
from fogshade.datasets import DepthFormat, Recipe, fog_folders
from fogshade.datasets.pairing import find_pairs

RGB, DEPTH, OUT = Path("rgb"), Path("depth"), Path("out")
NAMES = "a.png", "b.png", "city/c.png"


@pytest.fixture
def command(data):
    for seed, name in enumerate(NAMES):
        data.pair(RGB / name, DEPTH / name, seed)
    return "apply", RGB, DEPTH, "-o", OUT, *data.flags


def touch(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def check(data, folder, visibility, names=NAMES):
    assert sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.png")) == sorted(names)
    for name in names:
        data.check(folder / name, RGB / name, DEPTH / name, visibility)


@pytest.mark.parametrize(
    ("color", "depth"),
    [
        ("x/{}.JPG", "x/{}.npy"),
        ("ulm/ulm_{}_leftImg8bit.png", "ulm/ulm_{}_disparity.png"),
        ("frame-{}.color.jpg", "frame-{}.depth.png"),
        ("rgb_{}.jpg", "sync_depth_{}.png"),
        ("rgb{}.png", "Depth{}.exr"),
        ("{}.png", "{} depth.tif"),
        ("room/rgb/{}.png", "room/depth/{}.png"),
        ("n\u00e9voa{}.png", "ne\u0301voa{}.png"),
    ],
)
def test_files_pair_across_the_usual_differences(data, color, depth):
    expected = {
        (RGB / color.format(n), DEPTH / depth.format(n)) for n in ("1", "01", "10", "1_23", "12_3", "1.5")
    }
    touch(*(path for pair in expected for path in pair), RGB / "._1.png", RGB / "notes.txt")
    pairs, problems = find_pairs(RGB, DEPTH)
    assert (set(pairs), problems) == (expected, [])


def test_pairing_never_guesses(data):
    touch(*(RGB / name for name in ("a.png", "a.jpg", "1_right.png", "x/b.png")))
    touch(*(DEPTH / name for name in ("a.png", "1_depth.png", "y/b.png")))
    pairs, problems = find_pairs(RGB, DEPTH)
    assert pairs == [] and len(problems) == 5
    assert f"{RGB / 'a.jpg'}, {RGB / 'a.png'}, {DEPTH / 'a.png'} could pair in more than one way." in problems


@pytest.mark.linux
def test_one_folder_may_hold_both_and_link_to_itself(data):
    touch(RGB / "1.png", RGB / "1_depth.png")
    (RGB / "loop").symlink_to(".")
    assert find_pairs(RGB, RGB) == ([(RGB / "1.png", RGB / "1_depth.png")], [])


def test_each_visibility_gets_a_folder_with_the_same_subfolders(cli, data, command):
    assert cli(*command, "--visibility", 50, 100)[:2] == (0, "out: 3 of 3 pairs fogged.\n")
    for visibility in (50, 100):
        check(data, OUT / f"visibility-{visibility}", visibility)


def test_bad_and_unpaired_files_are_reported_while_the_rest_go_on(cli, data, command):
    (DEPTH / "a.png").write_bytes((DEPTH / "a.png").read_bytes()[:99])
    touch(RGB / "lonely.png")
    status, summary, said = cli(*command)
    assert (status, summary) == (2, "out: 2 of 3 pairs fogged, 1 failed, 1 unpaired.\n")
    assert "a.png is damaged" in said and "lonely.png has no depth" in said
    check(data, OUT, float(said.split("--visibility ")[1].split()[0]), NAMES[1:])


def test_a_missing_scale_is_said_once(cli, command):
    status, _, said = cli(*command[:5], "--visibility", 5)
    assert (status, said.count("--depth-scale")) == (2, 1)


def test_a_rerun_makes_only_what_is_stale(cli, data, command):
    cli(*command, "--visibility", 50)
    made = (OUT / "a.png").stat().st_mtime_ns
    assert "0 of 3 pairs fogged, 3 already done" in cli(*command, "--visibility", 50)[1]

    was = (DEPTH / "b.png").stat()
    data.pair(Path("unused.png"), DEPTH / "b.png", seed=9)  # of the same size, and with the old time
    os.utime(DEPTH / "b.png", ns=(was.st_atime_ns, was.st_mtime_ns))
    (OUT / "city/c.png").write_text("spoilt")
    assert "2 of 3 pairs fogged" in cli(*command, "--visibility", 50)[1]
    assert (OUT / "a.png").stat().st_mtime_ns == made
    check(data, OUT, 50)


@pytest.mark.parametrize("other", ["--visibility 51", "--depth-scale 0.002", "--holes far", "--color 0,0,0"])
def test_other_settings_are_never_taken_for_done(cli, data, command, other):
    for flags in ([], other.split(), []):
        assert "3 of 3 pairs fogged." in cli(*command, "--visibility", 50, *flags)[1]
    check(data, OUT, 50)


@pytest.mark.parametrize("out", ["rgb", "depth/city", "link", ".", "trap"])
@pytest.mark.linux
def test_no_output_replaces_an_input(cli, data, command, out):
    data.pair(RGB / "rgb/a.png", DEPTH / "rgb/a.png")
    Path("link").symlink_to(RGB)
    Path("trap").mkdir()
    Path("trap/b.png").symlink_to("../depth/a.png")
    before = {path: path.read_bytes() for path in Path().rglob("*.png")}
    status, _, said = cli(*command, "-o", out)
    assert status == 2 and "input" in said
    assert {path: path.read_bytes() for path in Path().rglob("*.png")} == before


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EFBIG])
def test_a_full_disk_stops_the_run_and_leaves_no_part(cli, command, monkeypatch, code):
    def overflow(path, content):
        path.write_text("half")
        raise OSError(code, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", overflow)
    status, _, said = cli(*command, "--visibility", 50)
    assert (status, said.count("No space left")) == (2, 1)
    assert {path.name for path in OUT.rglob("*") if path.is_file()} <= {".fogshade-lock"}


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.linux
def test_a_stopped_run_leaves_whole_files_and_resumes(cli, data, command, stop):
    stop = signal.Signals[stop]
    # Nobody writes to this pipe, so the run cannot end before it is stopped.
    (RGB / "b.png").unlink()
    os.mkfifo(RGB / "b.png")
    argv = [*map(str, command), "--visibility", "50", "--threads", "1"]
    python = ["env", "--default-signal=INT", sys.executable]  # a background job would ignore it
    with subprocess.Popen([*python, "-m", "fogshade", *argv], stderr=subprocess.PIPE, text=True) as run:
        journal = OUT / ".fogshade-done"
        while run.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.01)
        assert run.poll() is None, run.stderr.read()
        with (RGB / "b.png").open("wb"):
            run.send_signal(stop)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == (130 if stop == signal.SIGINT else -stop)
    assert all(read_image(path).shape == (*data.size, 3) for path in OUT.rglob("*.png"))

    (RGB / "b.png").unlink()
    data.pair(RGB / "b.png", DEPTH / "b.png")
    touch(OUT / ".fogshade-0123.part")
    assert "1 already done" in cli(*argv)[1]
    assert not list(OUT.rglob("*.part"))
    check(data, OUT, 50)


def test_memory_holds_a_few_pairs_whatever_their_number(data):
    data.size = (200, 200)
    for n in range(60):
        data.pair(RGB / f"{n}.png", DEPTH / f"{n}.png")
    fog_folders(RGB, DEPTH, "warm", Fog(), Recipe(DepthFormat(0.001)))
    tracemalloc.start()
    summary = fog_folders(RGB, DEPTH, OUT, Fog(), Recipe(DepthFormat(0.001)), threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert summary.fogged == 60
    assert peak < 15 * 200 * 200 * (3 + 4 + 3)  # colour, depth and result of a quarter of the pairs


def test_a_malformed_scheduler_address_is_bad_input(cli, command):
    status, _, said = cli(*command, "--visibility", 50, "--scheduler", "tpc://127.0.0.1:1")
    assert status == 2 and "unknown address scheme" in said


@pytest.mark.linux
def test_a_two_process_cluster_gives_the_same_pictures_from_its_own_renderers(cli, data, command):
    from distributed import Client, LocalCluster

    data.pair(RGB / "bad.png", DEPTH / "bad.png")
    (RGB / "bad.png").write_text("no picture")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": "scratch"}
    with LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster, Client(cluster) as client:
        status, summary, _ = cli(*command, "--visibility", 50, "--scheduler", cluster.scheduler_address)
        drawn = *command, "--visibility", "9..99", "--color", "auto"
        cli(*drawn, "-o", "there", "--scheduler", cluster.scheduler_address)
        held = client.run(lambda dask_worker: len(getattr(dask_worker, "fogshade_renderers", ())))
    assert (status, summary) == (2, "out: 3 of 4 pairs fogged, 1 failed.\n")
    assert max(held.values()) == 1  # which worker gets which pair is up to the scheduler
    cli(*drawn, "-o", "here")
    assert Path("there/manifest.csv").read_bytes() == Path("here/manifest.csv").read_bytes()
    check(data, OUT, 50)
