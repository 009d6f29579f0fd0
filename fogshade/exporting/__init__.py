"""A fog as text for another program. `targets` has the table of them. Needs no OpenGL."""
