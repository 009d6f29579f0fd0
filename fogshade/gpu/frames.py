"""The steps of `render_many`: which path each frame takes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..camera import Camera
from ..fog import CURVE_FIELDS, Fog
from ..job import Options, needs_ray
from ..mesh import Drawable, Mesh
from .image_pass import Fogging
from .mesh_pass import Frame
from .programs import levels
from .session import Session
from .streams import Step

# On a software driver, fogging this many pixels again costs about as much as drawing one more primitive.
_PIXELS_PER_PRIMITIVE = 200
_MAX_PIXELS = 1 << 25  # 8K, whose colour just fits the 128 MiB storage buffer that llvmpipe allows


def steps(
    session: Session,
    things: tuple[Drawable, ...],
    views: Iterator[tuple[Camera, Fog]],
    options: Options,
    borrow: bool,
    shared: bool,
) -> Iterator[Step]:
    """`shared` says that the views are several fogs under one camera."""
    mapped, refog, captured = session.mapped, None, None
    for camera, fog in views:
        frame, shape = Frame(things, camera, fog, options, levels(options.dtype)), options.shape(camera)
        if mapped and shared:
            refog = refog or _Refog(things, camera, options, session.engine.software)
        if mapped and refog and refog.serves(fog):
            captured = captured or session.call(mapped.capture, replace(frame, fog=Fog("off"), surface=True))
            yield Step(partial(mapped.start_fog, captured, Fogging(fog, camera, backdrop=options)), shape)
        elif mapped and (borrow or not session.engine.software):
            yield Step(partial(mapped.start_frame, frame), shape)
        else:
            yield Step(partial(session.engine.render, frame, None, session.results.lease), shape)


class _Refog:
    """Says when many fogs over one view may share a single drawing of it."""

    def __init__(
        self, things: tuple[Drawable, ...], camera: Camera, options: Options, software: bool
    ) -> None:
        meshes = [thing for thing in things if isinstance(thing, Mesh) and thing.blend == "opaque"]
        pixels = camera.size[0] * camera.size[1]
        primitives = sum(len(mesh.elements) * (mesh.transform.size // 16) for mesh in meshes)
        self._possible = (
            len(meshes) == len(things)
            and (options.output, options.dtype.name, options.samples) == ("color", "uint8", 1)
            and pixels <= _MAX_PIXELS
            and (not software or primitives * _PIXELS_PER_PRIMITIVE > pixels)
        )
        # A pixel's ray meets a triangle where it was shaded, but passes beside a line or a point.
        self._has_rays = (
            all(mesh.primitive == "triangles" for mesh in meshes) and not camera.projection[3, :2].any()
        )

    def serves(self, fog: Fog) -> bool:
        """Whether fogging the stored view gives the pixels that drawing it in this fog would."""
        if not self._possible or fog.hint != "nicest" or fog.cue_color:
            return False
        if fog.distance not in ("planar", "signed", "radial", "cylindrical"):
            return False
        # A near step would turn the tiny error of a rebuilt position into whole levels.
        sharp = "end" in CURVE_FIELDS[fog.mode] and abs(fog.end - fog.start) <= 0.05 * abs(fog.end)
        return not needs_ray(fog) or (self._has_rays and not sharp)
