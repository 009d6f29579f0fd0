"""A fog for a game engine: code that is built from the shader text, or the engine's own settings."""
