"""The fog flags that commands share: one for each field, over --fog FILE, over the command's own default."""

import argparse
import re
import sys
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from ..errors import FogError
from ..files.disk import read_whole, reading
from ..fog import DISTANCES, HINTS, MAX_JSON_SIZE, MODES, SPACES, Fog, Height, Sun

DEFAULT_SUN_COLOR = (0.5, 0.4, 0.25)
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')  # no source file begins so


def numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in re.split(r"[,\s]+", text.strip("()[] ")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected numbers with commas between them; got {text!r}") from None


def color(text: str) -> str | tuple[float, ...]:
    if re.fullmatch(r"[0-9a-fA-F]{6}", text):
        return f"#{text}"
    return text if text.lstrip().startswith("#") else numbers(text)


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def add_fog_flags(parser: argparse.ArgumentParser, several: bool = False) -> None:
    """With `several`, --visibility takes a list, which `visibility_fogs` reads."""
    add = parser.add_argument_group("fog").add_argument
    add("--fog", type=Path, metavar="FILE", help="fog JSON or legacy source; the flags below override it")
    add("--mode", type=str.lower, choices=MODES)
    add("--density", type=float, metavar="D", help="for exp and exp2")
    add(
        "--visibility",
        type=float,
        nargs="+" if several else 1,
        metavar="V",
        help="set the density so that 5%% of the contrast is left at this distance",
    )
    add("--start", type=float, metavar="D", help="for linear and smoothstep: clear up to here")
    add("--end", type=float, metavar="D", help="for linear and smoothstep: opaque from here")
    add("--color", type=color, metavar="COLOR", help="'#8899aa', or R,G,B in 0..1")
    add("--index", type=float, metavar="I", help="the fog's colour index")
    add("--hint", type=str.lower, choices=HINTS, help="f per pixel, or per vertex")
    add("--distance", type=str.lower, choices=DISTANCES, metavar="KIND", help=", ".join(DISTANCES))
    add("--space", type=str.lower, choices=SPACES, help="blend stored values, or in linear light")
    add("--offset", type=float, metavar="D", help="fog begins this far along the ray")
    add("--max-opacity", type=float, metavar="A", help="f never falls below 1 - A")
    add("--height-falloff", type=float, metavar="K", help="the air thins by exp(-K (y - base))")
    add("--height-base", type=float, metavar="Y")
    add("--sun-direction", type=numbers, metavar="X,Y,Z", help="toward the sun, in world space")
    add("--sun-color", type=color, metavar="COLOR")
    add("--sun-exponent", type=float, metavar="E")
    add("--cue-color", type=color, metavar="COLOR", help="replaces the surface colour before fog")


def read_fog_file(path: Path) -> tuple[Fog, dict[str, str]]:
    """The fog in a JSON file or in legacy source, and its fields that are known only at run time."""
    with reading(path) as file:
        if path.suffix.lower() in (".json", ".fog") or _JSON_START.match(file.peek()):
            data = read_whole(file, MAX_JSON_SIZE)
            try:
                return Fog.from_json(data), {}
            except FogError as error:
                raise FogError(f"{path}: {error}") from None
        from ..legacy.porting import port_stream

        result = port_stream(file, str(path))
    for note in result.notes:
        print(note, file=sys.stderr)
    if len(result.details) > 1:
        print(f"{path}: using the first of its fog states. `fogshade port` lists them.", file=sys.stderr)
    return result.fog, result.details[0].unresolved


def open_fog(
    args: argparse.Namespace, default: Fog | None = None, any_mode: bool = False
) -> tuple[Fog, dict[str, str]]:
    """The fog that the flags ask for, and the run-time fields of --fog that no flag settles.

    With `any_mode` the mode is chosen at run time, so every flag has an effect.
    """
    base, unresolved = read_fog_file(args.fog) if args.fog else (default or Fog(), {})
    given: dict[str, Any] = {field.name: getattr(args, field.name, None) for field in fields(Fog)}
    given |= {"height": _part(args, Height, base.height), "sun": _part(args, Sun, base.sun)}
    given = {name: value for name, value in given.items() if value is not None}
    fog = replace(base, **given)
    for name in () if any_mode or "mode" in unresolved.keys() - given else given:
        _check_used(fog, name, flag(name) + ("-*" if name in ("height", "sun") else ""))
    if args.visibility:
        if "density" in given:
            raise FogError("--visibility sets the density: give only one of them.")
        _check_used(fog, "density", "--visibility")
        fog = visibility_fogs(args, fog)[0]
        given["density"] = fog.density
    return fog, {name: text for name, text in unresolved.items() if name not in given}


def chosen_fog(args: argparse.Namespace, default: Fog | None = None) -> Fog:
    """The fog that the flags ask for, with every number known."""
    fog, unresolved = open_fog(args, default)
    if unresolved:
        unknown = ", ".join(f"{name} ({text})" for name, text in unresolved.items())
        raise FogError(
            f"{args.fog} sets {unknown} only at run time. Pass {', '.join(map(flag, unresolved))}."
        )
    return fog


def visibility_fogs(args: argparse.Namespace, fog: Fog) -> list[Fog]:
    """`fog` at each --visibility."""
    return [replace(fog, density=Fog.from_visibility(v, mode=fog.mode).density) for v in args.visibility]


def _part(args: argparse.Namespace, kind: Any, current: Any) -> Any:
    """A Height or a Sun from its flags, over the one that the fog has; None if no flag is given."""
    prefix, names = kind.__name__.lower(), [field.name for field in fields(kind)]
    given = {name: value for name in names if (value := getattr(args, f"{prefix}_{name}")) is not None}
    if not given:
        return None
    members = (asdict(current) if current else {"color": DEFAULT_SUN_COLOR} if kind is Sun else {}) | given
    if names[0] not in members:
        raise FogError(f"--{prefix}-{next(iter(given))} needs --{prefix}-{names[0]}.")
    return kind(**members)


def _check_used(fog: Fog, field: str, spelled: str) -> None:
    if not fog.ignores(field):
        return
    advice = {
        "start": "Use --mode linear, or --offset to push the fog back.",
        "end": "Use --mode linear, or --visibility to say how far one can see.",
        "density": "Use --mode exp or --mode exp2.",
    }
    raise FogError(
        f"{spelled} has no effect in {fog.mode} mode. {advice.get(field, 'Choose another --mode.')}"
    )
