"""Puts a trace into the recording's folder, whole or not at all, and never in the place of another file."""

from __future__ import annotations

import itertools
import json
import os
import tempfile
import time
from typing import Any, Iterator

from .profiler import Profiler

FORMAT_VERSION = 1
# The times of the unprofiled steps come last and have room to spare, so more can be written in place. That needs no
# space on the disk, and so cannot fail half way.
_TIMES_OPENING = b',"unprofiled_micros":'
_TIMES_BYTES = 1024


def _numbered(stem: str) -> Iterator[str]:
    """Yields `stem`, `stem-2`, `stem-3` and so on."""
    return (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))


def new_folder_name() -> str:
    """Returns a name that nothing in the working folder has, in the form that `opscope record` gives its own."""
    stem = time.strftime("opscope-%Y-%m-%d-%H%M%S")
    return next(name for name in _numbered(stem) if not os.path.lexists(name))


def _padded(runs: list[list[float]]) -> bytes:
    text = json.dumps([[round(micros, 1) for micros in run] for run in runs], separators=(",", ":")).encode()
    if len(text) > _TIMES_BYTES:
        raise ValueError("too many steps were timed")
    return text.ljust(_TIMES_BYTES)


def _claim_name(folder: str, stem: str, ending: str) -> str:
    """Creates an empty file, and returns its path without the ending. A name that is taken gets a number."""
    for path in _numbered(os.path.join(folder, stem)):
        try:
            open(path + ending, "xb").close()
            break
        except FileExistsError:
            continue
    return path


def save(profiler: Profiler, folder: str, stem: str, members: dict[str, Any], runs: list[list[float]]) -> str:
    """Writes the profiler's trace with `members` and the unprofiled steps in it. Returns the path of the trace."""
    # A name that is not UTF-8 holds surrogates, which JSON could only write as escapes that stand for no text.
    text = json.dumps({"version": FORMAT_VERSION, **members}, separators=(",", ":"), ensure_ascii=False)
    recording = text.encode(errors="replace")[:-1] + _TIMES_OPENING + _padded(runs) + b"}"
    os.makedirs(folder, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        files = profiler.write(scratch, recording)
        trace_ending = next(iter(files))
        path = _claim_name(folder, stem, trace_ending)
        for ending, written in files.items():
            os.replace(written, path + ending)
    return path + trace_ending


def replace_times(trace: str, runs: list[list[float]]) -> None:
    """Replaces the times of the unprofiled steps in a trace that `save` has written."""
    with open(trace, "r+b") as file:
        tail_start = file.seek(max(os.path.getsize(trace) - 2 * _TIMES_BYTES, 0))
        file.seek(tail_start + file.read().rindex(_TIMES_OPENING) + len(_TIMES_OPENING))
        file.write(_padded(runs))
