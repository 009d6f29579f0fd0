"""Shader text for a fog: variants, uniforms and exports. Needs no OpenGL."""
