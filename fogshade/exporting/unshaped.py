"""The nearest fog that old calls and engine settings have words for."""

from dataclasses import replace
from itertools import combinations, pairwise

from .. import checks
from ..fog import FIELDS, Fog


def without_shape(fog: Fog, name: str) -> tuple[Fog, list[str]]:
    """The nearest fog without what only a shader can draw, and a note on each such field."""
    notes = []
    if fog.mode == "table" and fog.table:
        start, end, gap = _nearest_ramp(fog.table)
        fog = replace(fog, mode="linear", start=start, end=end)
        notes += [f"{name} has no table mode, so this is linear: f differs by up to {gap:.2g}."] * (
            gap > 1e-9
        )
    if fog.gradient and fog.mode != "off":
        fog = replace(fog, color=fog.far_color)
        notes += [f"{name} cannot match gradient, so this has its farthest colour at every distance."]
    for field in ("extinction", "patches", "volumes", "lamps"):
        if getattr(fog, field) != FIELDS[field].default and fog.mode != "off":
            notes += [f"{name} cannot match {field} here, so it is left out."]
    shaped = ("table", "gradient", "extinction", "patches", "volumes", "lamps")
    return replace(fog, **{field: FIELDS[field].default for field in shaped}), notes


def _nearest_ramp(table: tuple[tuple[float, float], ...]) -> tuple[float, float, float]:
    """The best linear fog through two of a table's points: its start, its end and its worst error."""
    sloping = [(a, b) for a, b in combinations(table, 2) if a[0] < b[0] and abs(a[1] - b[1]) > 1e-6]
    last = table[-1][0]
    ramps = [(last, last + max(abs(last), 1))]  # serves a table that has no slope
    for (near, high), (far, low) in sloping:
        span = (far - near) / (high - low)
        ramps.append((near - (1 - high) * span, near + high * span))

    def gap(start: float, end: float) -> float:
        # Two broken lines are farthest apart at a corner of one of them.
        corners = [*table, *((d, _table_at(table, d)) for d in (start, end))]
        return max(abs(f - min(max((end - d) / (end - start), 0), 1)) for d, f in corners)

    usable = [ramp for ramp in ramps if ramp[0] != ramp[1] and max(map(abs, ramp)) <= checks.FLOAT32_MAX]
    start, end = min(usable or [(0.0, 1.0)], key=lambda ramp: gap(*ramp))
    return start, end, gap(start, end)


def _table_at(table: tuple[tuple[float, float], ...], d: float) -> float:
    for (near, before), (far, after) in pairwise(table):
        if near <= d < far:
            return before + (after - before) * (d - near) / (far - near)
    return table[0 if d < table[0][0] else -1][1]
