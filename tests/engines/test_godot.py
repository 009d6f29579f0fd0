"""The Godot exports, in Debian's Godot 3. Godot 4 is not run, but its include's functions are."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fogshade import Fog, FogError, export, read_image

from .stage import (
    COLOR,
    LAMPLIT,
    LEVELS,
    ORTHOGRAPHIC,
    PER_VERTEX,
    PERSPECTIVE,
    PLAIN,
    SHAPED,
    SUNNY,
    job,
    levels_off,
)

pytestmark = pytest.mark.linux

# Godot 4's scene shader ends with this mix. Godot 3 has no FOG, and another name for the view matrix.
MIXED = "ALBEDO = mix(ALBEDO * %s, FOG.rgb, FOG.a);"


def material(text, end=""):
    """A shader that does as the export's header says."""
    *vertex, fragment = re.findall(r"(?m)^//     ([^#].*)", text)
    varying, carry = vertex or ("", "")
    code = f"""shader_type spatial; render_mode unshaded, cull_disabled;
    {text}
    uniform vec4 color : hint_color; {varying}
    void vertex() {{ {carry} }}
    void fragment() {{ ALBEDO = color.rgb; {fragment.replace("FOG =", "vec4 FOG =")} {end} }}"""
    return re.sub(r"\bVIEW_MATRIX", "INV_CAMERA_MATRIX", code)


def draw(jobs, folder, driver="GLES3"):
    (folder / "project.godot").write_text("config_version=4\n")
    (folder / "jobs.json").write_text(json.dumps(jobs))
    shutil.copy(Path(__file__).with_name("godot.gd"), folder)
    command = f"xvfb-run --auto-servernum env HOME=. godot3 --video-driver {driver}"
    command += " --audio-driver Dummy -s godot.gd"
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, timeout=120)
    assert not re.search("SHADER ERROR|SCRIPT ERROR|compil", done.stderr), done.stderr[:3000]
    return [read_image(folder / f"{at}.png") for at in range(len(jobs))]


@pytest.mark.parametrize("driver", ["GLES3", "GLES2"])
def test_godot_3_draws_what_render_does(driver, tmp_path):
    cases = [(SUNNY, PERSPECTIVE, False), (PER_VERTEX, PERSPECTIVE, False)]
    if driver == "GLES3":
        cases += [(SUNNY, PERSPECTIVE, True)]
        cases += [(PLAIN, PERSPECTIVE, False), (SHAPED, PERSPECTIVE, False), (LAMPLIT, ORTHOGRAPHIC, True)]
    jobs = []
    for fog, camera, complete in cases:
        text = export(fog, "godot3", complete=complete)
        jobs.append(job(text if complete else material(text), camera, complete=complete, sky=fog.far_color))
    found = [
        levels_off(picture, fog, camera, background=complete)
        for picture, (fog, camera, complete) in zip(draw(jobs, tmp_path, driver), cases, strict=True)
    ]
    assert max(found) <= LEVELS, found


def test_godot_4s_layer_is_exact_unshaded_and_within_its_note_when_lit(tmp_path):
    in_light = replace(SUNNY, space="linear")
    cases = [(SUNNY, 1.0), (replace(LAMPLIT, extinction=(2, 1, 0.5)), 1.0), (in_light, 0.2), (SUNNY, 0.2)]
    texts = [export(fog, "godot") for fog, _ in cases]
    jobs = [
        job(material(text, MIXED % lit), complete=False, sky=COLOR)
        for text, (_, lit) in zip(texts, cases, strict=True)
    ]
    dim = tuple(1.055 * (0.2 * ((np.array(COLOR) + 0.055) / 1.055) ** 2.4) ** (1 / 2.4) - 0.055)
    *exact, off = (
        levels_off(picture, fog, background=False, color=COLOR if lit == 1 else dim)
        for picture, (fog, lit) in zip(draw(jobs, tmp_path), cases, strict=True)
    )
    assert max(exact) <= LEVELS and "Note" not in texts[2]
    assert LEVELS < off <= int(re.search(r"up to (\d+)", texts[3].replace("\n//", ""))[1])


def test_godot_4_is_given_no_number_that_it_would_round_to_zero():
    code = re.sub("//.*", "", export(replace(SHAPED, lamps=LAMPLIT.lamps, density=1.5e-9), "godot"))
    assert max(map(int, re.findall(r"\de-(\d+)", code))) == 7 and "(1.5e-2 * 1e-7)" in code


@pytest.mark.parametrize("target", ["godot", "godot3", "urp"])
def test_a_distance_that_a_place_does_not_give_is_refused(target):
    with pytest.raises(FogError, match="window_z fog does not go by"):
        export(Fog(distance="window_z"), target)
