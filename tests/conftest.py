import pytest
from hypothesis import settings

from fogshade.cli.main import main

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("long", deadline=None, database=None, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def renderer():
    from fogshade import Renderer

    with Renderer() as opened:
        yield opened


@pytest.fixture(scope="session")
def mesa():
    """The number of Mesa's software device, for tests that rely on what that driver does."""
    from fogshade import devices

    (number, *_) = (device.number for device in devices() if "llvmpipe" in device.driver)
    return number


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and returns its exit status, stdout and stderr."""

    def run(*argv):
        status = main([str(part) for part in argv])
        return status, *capsys.readouterr()

    return run
