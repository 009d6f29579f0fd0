"""Parses with tree-sitter, which recovers from broken code. A grammar loads on first use."""

import time
from functools import cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from ..errors import FogError
from . import limits
from .text import Language

_GRAMMARS = {"c": "cpp", "java": "java", "csharp": "c_sharp", "python": "python"}


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(import_module(f"tree_sitter_{_GRAMMARS[language]}").language())


def parse(skeleton: str, language: Language) -> Node:
    """Recovering from some long runs of junk takes the parser quadratic time, so it is cut short."""
    data, start = skeleton.encode("ascii", "replace"), time.thread_time()

    def is_spent(at: int, _: bool) -> bool:
        return time.thread_time() - start > limits.PARSE_SECONDS + limits.PARSE_SECONDS_PER_BYTE * at

    parser = tree_sitter.Parser(_grammar(language))
    try:
        return parser.parse(lambda at, _: data[at : at + 4096], progress_callback=is_spent).root_node
    except ValueError:
        raise FogError(
            "too much of this is not code, and parsing it takes too long. Port the code alone."
        ) from None
