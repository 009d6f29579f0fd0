"""What every command shares: its streams, its signals, and how flags and fog files are spelled."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from fogshade import Fog, write_image

FOGSHADE = [sys.executable, "-m", "fogshade"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*argv, **options):
    return subprocess.run([*FOGSHADE, *argv], capture_output=True, check=False, **options)


def test_an_interrupt_that_an_extension_turns_into_another_error_is_still_an_interrupt():
    code = """if True:
        import signal, sys
        from fogshade.cli import doctor, main
        def run(args):
            try:
                signal.raise_signal(signal.SIGTERM)
            except KeyboardInterrupt:
                raise TypeError("incompatible function arguments")
        doctor.run = run
        sys.exit(main.main())
    """
    done = subprocess.run([sys.executable, "-c", code, "doctor"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "fogshade: interrupted.\n")


def test_results_are_utf8_where_the_terminal_is_ascii():
    write_image("a.png", np.zeros((2, 2), np.uint8))
    write_image("é.png", np.zeros((2, 3), np.uint8))
    done = run("compare", "a.png", "é.png", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (1, b"")
    assert done.stdout.decode().startswith("é.png: ") and "3×2" in done.stdout.decode()


@pytest.mark.parametrize(("closed", "target", "status"), [(1, "wgsl", 0), (2, "cobol", 2)])
@pytest.mark.linux
def test_a_closed_stream_spills_nothing_into_the_other(closed, target, status):
    shell = ["sh", "-c", f'"$@" {closed}>&-', "sh"]
    done = subprocess.run([*shell, *FOGSHADE, "export", target], capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (status, b"", b"")


@pytest.mark.linux
def test_a_closed_terminal_leaves_no_part(folder):
    argv = [*FOGSHADE, "render", "floor", "--size", "8x8", "--frames", "10000", "-o", "fog.png"]
    with subprocess.Popen(["env", "--default-signal=HUP", *argv], stderr=subprocess.PIPE) as process:
        while not any(folder.iterdir()):
            assert process.stderr.read1()  # the progress bar
        process.send_signal(signal.SIGHUP)
        assert process.communicate()[1].endswith(b"interrupted.\n")
    assert not any(folder.iterdir())


@pytest.mark.linux
def test_fog_json_is_known_by_its_content(cli, folder):
    text = Fog.exp2(0.02).to_json() + "\n"
    (folder / "mist.txt").write_text(text, "utf-8-sig")
    assert cli("export", "json", "--fog", "mist.txt") == (0, text, "")
    assert run("export", "json", "--fog", "/dev/stdin", input=text, text=True).stdout == text
    (folder / "block.txt").write_text("{ glEnable(GL_FOG); glFogf(GL_FOG_DENSITY, 0.5f); }")
    assert Fog.from_json(cli("export", "json", "--fog", "block.txt")[1]) == Fog.exp(0.5)


def test_a_flag_may_be_spelled_as_its_field_is(cli):
    out = cli("export", "json", "--max_opacity", "0.5", "--cue_color=#ffffff")[1]
    assert Fog.from_json(out) == Fog(max_opacity=0.5, cue_color=(1, 1, 1))
    status, _, err = cli("export", "json", "--height", "0.1")
    assert status == 2 and "--height-falloff or --height-base?" in err and "fogshade export --help" in err
