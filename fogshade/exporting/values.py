"""A fog as fogshade itself reads it."""

import re

from ..fog import Fog


def as_json(fog: Fog) -> str:
    return fog.to_json() + "\n"


def as_python(fog: Fog) -> str:
    classes = dict.fromkeys(re.findall(r"(\w+)\(", repr(fog)))
    return f"from fogshade import {', '.join(classes)}\n\nfog = {fog!r}\n"
