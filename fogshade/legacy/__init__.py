"""The old APIs as state machines, and the porter that replays code on them. Needs no OpenGL."""
