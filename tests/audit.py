"""Asks the driver itself whether a renderer has caused errors, or has left objects behind."""

import ctypes
import gc
from contextlib import contextmanager

from fogshade import Renderer

_DELETE_STATUS = 0x8B80
_KINDS = ("Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program")


def take_errors(renderer):
    gl = renderer._context.gl
    renderer._context.call(gl.check_memory)
    errors, gl.errors = gl.errors, set()
    return errors


def _is_deleted(gl, kind, name):
    """A deleted program lasts for as long as the driver has it in use."""
    status = ctypes.c_int()
    if kind == "Program":
        gl.bind("GetProgramiv", "-uup")(name, _DELETE_STATUS, ctypes.byref(status))
    return status.value


def living_objects(gl):
    found = {}
    for kind in _KINDS:
        # Names are small numbers, handed out in order.
        exists = gl.bind(f"Is{kind}", "bu")
        if names := [name for name in range(1, 20_000) if exists(name) and not _is_deleted(gl, kind, name)]:
            found[kind] = names
    return found


@contextmanager
def audited_renderer(**options):
    with Renderer(**options) as renderer:
        yield renderer
        context = renderer._context
        gc.collect()  # a borrowed picture holds its buffer
        context.call(renderer._engine.close)
        leaked, errors = context.call(living_objects, context.gl), take_errors(renderer)
        assert not leaked and not errors, (leaked, errors)
