"""Python in a process of its own, for what must not happen in the tests' process."""

import os
import subprocess
import sys
from textwrap import dedent

PREAMBLE = """
import os, sys
import numpy as np
from fogshade import Camera, ContextError, Fog, Renderer
draw = lambda renderer: renderer.render([], Camera.perspective((4, 4)), Fog(color="#102030"))[0, 0].tolist()
"""


def python(code, *wrapper, **env):
    command = [*wrapper, sys.executable, "-c", PREAMBLE + dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env={**os.environ, **env})
