"""Redraws docs/images: the commands in gallery.md, the code in shapes.md, and the window.

python docs/gallery.py              with a display
xvfb-run -a -s "-screen 0 1280x720x24" python docs/gallery.py
"""

import re
import runpy
import shlex
import sys
from contextlib import chdir
from pathlib import Path
from typing import Any

from PIL import Image
from slimgui import imgui

from fogshade import Fog, Lamp, Volume, scenes, write_image
from fogshade.cli.main import main as fogshade
from fogshade.viewer import Viewer

DOCS = Path(__file__).resolve().parent
CURSOR = 440, 320
NIGHT = Fog.exp(
    0.035,
    color=(0.1, 0.13, 0.2),
    volumes=[Volume("box", (-0.5, 1, 1), (4, 1, 3), 0.6, (0.75, 0.82, 0.9), yaw=25)],
    lamps=[Lamp((-5, 5, -6), (16, 11, 5), 0.3), Lamp((6, 5, -14), (12, 22, 34), 0.3)],
)


def commands() -> list[list[str]]:
    page = (DOCS / "gallery.md").read_text(encoding="utf-8").replace("\\\n", "")
    return [shlex.split(line) for line in re.findall(r"(?m)^(?:fogshade |python demos/).*", page)]


def run(words: list[str]) -> None:
    if words[0] == "python":
        runpy.run_path(str(DOCS.parent / words[1]))["main"](*words[2:])
    elif status := fogshade(words[1:]):
        sys.exit(status)


def shapes_example(path: str) -> None:
    code = re.findall(r"(?s)```python\n(.*?)```", (DOCS / "shapes.md").read_text(encoding="utf-8"))[0]
    names: dict[str, Any] = {}
    exec(code, names)
    write_image(path, names["frames"][0])


def screenshot(path: str, name: str, **settings: object) -> None:
    with Viewer(scenes.load(name), name) as viewer:
        vars(viewer.controls).update(settings)
        while viewer.window.quiet_frames < 30:  # until the layout has settled and the picture is antialiased
            imgui.get_io().add_mouse_pos_event(*CURSOR)
            viewer.step(0.02)
        viewer.draw()
        size = viewer.window.pixels
        pixels = viewer.window.ctx.screen.read((0, 0, *size))
    Image.frombytes("RGB", size, pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)


def main() -> None:
    with chdir(DOCS / "images"):
        screenshot("window.png", "landscape", code=True)
        screenshot("window-compare.png", "floor", view="compare", wireframe=True, divider=0.56)
        shapes_example("shapes.jpg")
        screenshot("window-shapes.png", "floor", fog=NIGHT, page="shapes", chosen=("volumes", 0))
        for words in commands():
            print(shlex.join(words))
            run(words)
        for path in Path().glob("*.png"):  # fogshade writes for speed, and a repository wants them small
            Image.open(path).convert("RGB").save(path, optimize=True)


if __name__ == "__main__":
    main()
