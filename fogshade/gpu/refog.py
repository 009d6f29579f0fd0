"""When many fogs over one view may share a single drawing of it."""

from ..camera import Camera
from ..fog import CURVE_FIELDS, Fog
from ..job import Options, needs_ray
from ..mesh import Drawable, Mesh

# On a software driver, fogging this many pixels again costs about as much as drawing one more primitive.
_PIXELS_PER_PRIMITIVE = 200
MAX_PIXELS = 1 << 25  # 8K, whose colour just fits the 128 MiB storage buffer that OpenGL guarantees


class Refog:
    def __init__(
        self, things: tuple[Drawable, ...], camera: Camera, options: Options, software: bool
    ) -> None:
        meshes = [thing for thing in things if isinstance(thing, Mesh) and thing.blend == "opaque"]
        pixels = camera.size[0] * camera.size[1]
        primitives = sum(len(mesh.elements) * (mesh.transform.size // 16) for mesh in meshes)
        self._possible = (
            len(meshes) == len(things)
            and (options.output, options.dtype.name, options.samples) == ("color", "uint8", 1)
            and pixels <= MAX_PIXELS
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
