"""The two fog hints on a floor of eight triangles: FASTEST on the left, NICEST on the right.

FASTEST finds f at the corners and interpolates it, so it is wrong wherever the curve bends between them.

python demos/fastest_vs_nicest.py hints.png
"""

import sys
from dataclasses import replace

import numpy as np

import fogshade


def main(output: str = "hints.png") -> None:
    scene = fogshade.scenes.load("floor")
    camera = scene.camera((640, 360))
    fogs = [replace(scene.fog, hint=hint) for hint in ("fastest", "nicest")]
    with fogshade.Renderer() as renderer:
        pictures = list(renderer.render_many(scene.meshes, camera, fogs, samples=4))
        fastest, nicest = renderer.render_many(scene.meshes, camera, fogs, output="factor")
    fogshade.write_image(output, np.hstack(pictures))
    print(f"f is out by up to {np.abs(fastest - nicest).max():.2f} under FASTEST")


if __name__ == "__main__":
    main(*sys.argv[1:])
