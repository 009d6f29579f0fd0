"""Shader text for a fog: its source, variants, uniforms and languages. Needs no OpenGL."""
