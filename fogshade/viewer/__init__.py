"""The window of `fogshade demo`."""

from .app import Viewer, frame_times

__all__ = ["Viewer", "frame_times"]
