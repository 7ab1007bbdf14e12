"""Tells the user's own code from libraries."""

from __future__ import annotations

import functools
import linecache
import os
import re
import sys
from types import FrameType
from typing import Iterator

_INSTALLED_OR_GENERATED = re.compile(r"(site|dist)-packages[/\\]|torchinductor_|torch_compile_cache|^<eval_with_key")


def _library_folders() -> Iterator[str]:
    yield os.path.dirname(os.__file__)
    yield os.path.dirname(os.path.dirname(__file__))
    # A framework that was built from its source lies outside site-packages.
    for framework in ("torch", "jax"):
        yield from getattr(sys.modules.get(framework), "__path__", ())


@functools.lru_cache(maxsize=None)
def is_users_file(file: str) -> bool:
    """Says whether the file is neither Python's nor a package's, and has source text, as a notebook's cell has too."""
    if _INSTALLED_OR_GENERATED.search(file) or any(file.startswith(folder + os.sep) for folder in _library_folders()):
        return False
    return bool(linecache.getlines(file))


def running_frames() -> Iterator[FrameType]:
    """Yields the frames of this thread, from the caller's outwards."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back
