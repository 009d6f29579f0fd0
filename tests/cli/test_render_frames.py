import subprocess
import sys
import time
import tracemalloc

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from fogshade import FogError, read_image
from fogshade.files.animation import MAX_FRAMES, Animation

WALL = "wall.obj", "--eye", "0,0,0", "--target", "0,0,-1", "--size", "16x16", "--mode", "exp"
# White through fog of this colour, at distance 10 and densities 0, 0.05 and 0.1.
SWEEP = *WALL, "--cue-color", "1,1,1", "--color", "0.8,0.1,0", "--frames", 3, "--sweep", "density", 0, 0.1
FACTORS = np.exp([0, -0.5, -1])
COLORS = 255 * (FACTORS[:, None] + np.outer(1 - FACTORS, (0.8, 0.1, 0)))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wall.obj").write_text("v -99 -9 -10\nv 99 -9 -10\nv 0 99 -10\nf 1 2 3\n")
    return tmp_path


def written(folder):
    return sorted(
        p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file() and p.suffix != ".obj"
    )


@pytest.mark.parametrize(
    "output, pattern",
    [("f.png", "f_{:04}.png"), ("out/f%02d.png", "out/f{:02}.png"), ("out", "out/{:04}.png")],
)
def test_a_sweep_is_written_as_numbered_pictures_with_progress(cli, folder, output, pattern):
    status, out, err = cli("render", *SWEEP, "-o", output)
    assert (status, out) == (0, "") and "0/3" in err
    assert written(folder) == [pattern.format(number) for number in range(3)]
    assert np.array([read_image(name)[8, 8, :3] for name in written(folder)]) == pytest.approx(COLORS, abs=1)


def test_a_gif_loops_and_keeps_its_colours_and_its_pace(cli):
    assert cli("render", *SWEEP, "--fps", 30, "-o", "a.gif")[0] == 0
    with Image.open("a.gif") as gif:
        assert gif.info["loop"] == 0
        frames = [
            (f.convert("RGB").getpixel((8, 8)), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    assert np.array([color for color, _ in frames]) == pytest.approx(COLORS, abs=1)
    assert sum(duration for _, duration in frames) == 100


def through_a_gif(frame, path):
    Animation(path, 1, frame.shape[1::-1]).write([frame])
    with Image.open(path) as gif:
        return np.asarray(gif.convert("RGB"), int)


def test_a_gif_keeps_small_bright_details_in_smooth_fog(folder):
    rows, columns = np.mgrid[:120, :200]
    frame = np.dstack([20 + rows, 40 + rows + columns // 8, 70 + rows + columns // 4]).astype(np.uint8)
    frame[10:12, 10:12], frame[60, 90] = (255, 170, 40), (220, 20, 30)
    errors = np.abs(through_a_gif(frame, folder / "a.gif") - frame)
    # A palette by area alone is over 100 levels off at the details.
    assert errors.max() <= 10 and errors.mean() < 2


def test_a_gif_keeps_256_colours_exactly(folder):
    greys = np.arange(256, dtype=np.uint8).reshape(16, 16, 1).repeat(3, axis=2)
    assert np.array_equal(through_a_gif(greys, folder / "a.gif"), greys)


def test_an_mp4_decodes_to_the_same_colours(cli):
    assert cli("render", *SWEEP, "--fps", 10, "-o", "a.mp4")[0] == 0
    about, *frames = imageio_ffmpeg.read_frames("a.mp4")
    assert (about["size"], about["fps"]) == ((16, 16), 10)
    # Luma and chroma are each rounded to studio range, and chroma's error is nearly doubled on the way back.
    assert np.array([list(frame[:3]) for frame in frames]) == pytest.approx(COLORS, abs=3)


def test_a_map_can_be_a_video(cli):
    assert (
        cli("render", *WALL, "--map", "factor", "--frames", 3, "--sweep", "density", 0, 0.1, "-o", "a.gif")[0]
        == 0
    )
    with Image.open("a.gif") as gif:
        greys = [frame.convert("L").getpixel((8, 8)) for frame in ImageSequence.Iterator(gif)]
    assert greys == pytest.approx(255 * FACTORS, abs=1)


@pytest.mark.parametrize("flags, angles", [([], [0, 90, 180, 270]), (["--orbit", 90], [0, 30, 60, 90])])
def test_an_orbit_passes_through_even_angles_and_a_whole_turn_loops(cli, flags, angles):
    common = "five-spheres", "--size", "32x32", "--map", "depth"
    assert cli("render", *common, "--frames", 4, *flags, "-o", "%d.npy")[0] == 0
    for number, angle in enumerate(np.radians(angles)):
        cli("render", *common, "--eye", f"{3 * np.sin(angle)},0,{3 * np.cos(angle) - 3}", "-o", "still.npy")
        assert np.load(f"{number}.npy") == pytest.approx(np.load("still.npy"), abs=1e-5)  # float32


def test_frames_left_from_a_longer_run_are_pointed_out(cli, folder, caplog):
    (folder / "f_0003.png").write_bytes(b"old")
    assert cli("render", *SWEEP, "-o", "f.png")[0] == 0
    assert "f_0003.png" in caplog.text and (folder / "f_0003.png").read_bytes() == b"old"


@pytest.mark.parametrize(
    "argv, words",
    [
        ("", "add --frames"),
        ("--orbit 90 -o a.png", "--orbit has no effect without --frames"),
        ("--frames 0", "from 1 to 10,000"),
        (f"--frames {MAX_FRAMES + 1}", "from 1 to 10,000"),
        ("--frames 2 --fps 60", "to 50"),
        ("--frames 2 --fps 10 -o a.png", "--fps has no effect"),
        ("--frames 2 --orbit inf", "finite"),
        ("--frames 2 --size 15x16 -o a.mp4", "even width and height"),
        ("--frames 2 -o a.avi", ".gif, an .mp4"),
        ("--frames 2 --sweep colour 0 1", "one of density"),
        ("--frames 2 --sweep density 0 thick", "two numbers"),
        ("--frames 2 --sweep density 1 -1", "at least 0"),
        ("--frames 2 --sweep end 1 2", "--end has no effect in exp mode"),
        ("--frames 2 --sweep density 0 1 --density 2", "set twice"),
    ],
)
def test_bad_input_is_refused_before_a_frame_is_drawn(cli, folder, argv, words):
    status, out, err = cli("render", "floor", "-o", "a.gif", *argv.split())
    assert (status, out, written(folder)) == (2, "", []) and err.startswith("fogshade: ") and words in err


def test_mp4_without_its_extra_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    status, _, err = cli("render", "--frames", 2, "-o", "a.mp4")
    assert status == 2 and "fogshade[video]" in err


def test_an_encoder_that_fails_leaves_no_video(cli, folder, monkeypatch):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", sys.executable)  # which rejects ffmpeg's flags
    status, _, err = cli("render", *SWEEP, "-o", "a.mp4")
    assert (status, written(folder)) == (2, []) and "ffmpeg stopped" in err


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.mp4"])
def test_an_error_midway_leaves_the_earlier_output_as_it_was(folder, name):
    def frames():
        yield from np.zeros((2, 16, 16, 4), np.uint8)
        raise FogError("the third frame")

    animation = Animation(folder / name, 3, (16, 16))
    animation.files[0].write_bytes(b"old")
    with pytest.raises(FogError, match="the third frame"):
        animation.write(frames())
    assert written(folder) == [animation.files[0].name] and animation.files[0].read_bytes() == b"old"


@pytest.mark.parametrize("name", ["a.png", "a.mp4"])
@pytest.mark.linux
def test_an_interrupt_leaves_no_file_and_no_traceback(folder, name):
    argv = f"-m fogshade render floor --size 320x180 --frames {MAX_FRAMES} -o {name}".split()
    with subprocess.Popen([sys.executable, *argv], stderr=subprocess.PIPE, text=True) as process:
        while not written(folder):
            assert process.poll() is None
            time.sleep(0.02)
        process.terminate()  # handled as Ctrl-C is, which a background job would ignore
        err = process.communicate(timeout=120)[1]
    assert (process.returncode, written(folder)) == (130, []) and "Traceback" not in err


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.mp4"])
def test_memory_does_not_grow_with_the_frames(folder, name):
    frame = np.random.default_rng(0).integers(0, 6, (256, 256, 4), np.uint8) * np.uint8(50)

    def peak(count):
        tracemalloc.start()
        try:
            Animation(folder / name, count, (256, 256)).write(frame.copy() for _ in range(count))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)  # imports
    assert peak(32) - peak(4) < frame.nbytes
