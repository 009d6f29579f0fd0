"""The two errors that fogshade raises."""


class FogError(ValueError):
    """Bad input. The message names the thing, the rule and the value."""


class ContextError(RuntimeError):
    """No usable OpenGL. The message says what to install or change."""
