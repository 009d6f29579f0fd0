"""Everything that talks to OpenGL."""
