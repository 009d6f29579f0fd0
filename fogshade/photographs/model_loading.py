"""What every model that the transformers library loads has in common: its errors, and its turn to run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..files.depth import MissingFlag

ONE_AT_A_TIME = threading.Lock()  # a model uses every core, and should be loaded once


@contextmanager
def loading(kind: str, name: str) -> Iterator[None]:
    """Around the imports and the loading of the model that the flag --KIND-model names."""
    try:
        yield
    except ImportError as error:
        raise MissingFlag(
            f"--{kind}-model needs the model extra: pip install 'fogshade[model]'. Importing it gave: {error}"
        ) from None
    except Exception as error:  # the hub's client and each file format raise errors of their own
        reason = str(error).strip().partition("\n")[0]
        raise MissingFlag(f"cannot load the {kind} model {name}: {reason}") from None
