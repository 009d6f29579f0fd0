"""OpenGL itself: contexts, entry points, state and memory. Nothing here knows of fog."""
