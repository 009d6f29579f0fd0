"""Machines unlike this one: no root, a GPU that cannot draw, an old pytest."""

import shutil
import subprocess
from pathlib import Path

import pytest
from processes import python

from fogshade.cli import doctor


@pytest.mark.linux
def test_with_no_root_and_no_sudo_the_packages_are_named_and_the_work_goes_on(tmp_path):
    for name, script in {
        "id": "echo 1000",
        "apt-get": "exit 100",
        "dpkg-query": "exit 1",
        "grep": "exit 1",
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    command = [shutil.which("sh"), Path(__file__).parent.parent / "scripts/system-packages", "libegl1"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0 and "administrator for: libegl1" in done.stderr


def test_doctor_says_why_an_nvidia_gpu_is_not_used(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("fogshade.gpu.gl.context.is_software", lambda driver: True)
    monkeypatch.setattr(doctor, "_NVIDIA_DEVICE", tmp_path / "none")
    assert "GPU is not used" not in cli("doctor")[1]
    monkeypatch.setattr(doctor, "_NVIDIA_DEVICE", tmp_path)
    assert "GPU is not used" in cli("doctor")[1]


def test_the_plugin_loads_in_a_pytest_that_names_no_types():
    result = python("import pytest; del pytest.Parser, pytest.FixtureRequest; import fogshade.testing.plugin")
    assert result.returncode == 0, result.stderr
