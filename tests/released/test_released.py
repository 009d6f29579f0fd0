"""What was written for release 0.1.0 still works. The files beside this one are never brought up to date."""

import json
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from fogshade import Fog
from fogshade.cli.main import parse

HERE = Path(__file__).parent


def run(folder, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.linux  # one of them asks for EGL
@pytest.mark.parametrize("program", sorted(HERE.glob("manual/*.py.txt")), ids=lambda path: path.name)
def test_the_manuals_programs_run(program, tmp_path):
    run(tmp_path, program)


def test_the_manuals_commands_parse():
    commands = (HERE / "manual/commands.txt").read_text().splitlines()
    assert commands and all(parse(shlex.split(command)).run for command in commands)


@pytest.mark.parametrize(
    "name",
    ["datasets", "depth", "legacy", "reference", "scenes", "testing", "testing.shader_check", "viewer"],
)
def test_the_manuals_modules_import(name):
    assert import_module(f"fogshade.{name}").__doc__


def test_a_users_goldens_still_match(tmp_path):
    project = shutil.copytree(HERE / "project", tmp_path / "project", copy_function=shutil.copyfile)
    assert "4 passed" in run(project, "-m", "pytest", "check_road.py")


@pytest.mark.parametrize("stored", sorted(HERE.glob("project/*.json")), ids=lambda path: path.name)
def test_stored_fog_is_written_back_whole(stored):
    text = stored.read_text()
    assert json.loads(Fog.from_json(text).to_json()) == json.loads(text)
