"""The pytest plugin: `fog_renderer`, `fog_golden` and `--fog-update`."""

from __future__ import annotations  # every pytest imports this, also one too old to have these types

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..gpu.renderer import Renderer
    from .goldens import Golden


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fogshade")
    group.addoption(
        "--fog-update", action="store_true", help="write the golden pictures instead of comparing"
    )


@pytest.fixture(scope="session")
def fog_renderer() -> Iterator[Renderer]:
    """One headless fogshade.Renderer for the session. Without OpenGL the test fails; it is never skipped."""
    from ..errors import ContextError
    from ..gpu.renderer import Renderer

    try:
        renderer = Renderer()
    except ContextError as error:
        raise pytest.fail.Exception(f"fog_renderer: {error}", pytrace=False) from None
    with renderer:
        yield renderer


@pytest.fixture
def fog_golden(request: pytest.FixtureRequest) -> Golden:
    """fog_golden(image, name=None, tolerance=2, outliers=None) compares an image with its stored picture."""
    from .goldens import Golden

    return Golden(request)
