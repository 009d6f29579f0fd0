"""Golden-image testing. pytest imports this package in every run, so it loads nothing heavy."""

from typing import Any

TOLERANCE = 2  # 8-bit levels: llvmpipe differs by this much between Intel and AMD processors
FAILURES = "fog-failures"  # the folder for the pictures of a failed comparison


def __getattr__(name: str) -> Any:
    if name not in ("compare", "Comparison"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import comparison

    return getattr(comparison, name)
