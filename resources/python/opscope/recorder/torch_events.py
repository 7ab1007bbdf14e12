"""Reads from PyTorch's tree of events what its exported trace leaves out."""

from __future__ import annotations

import os
import sys
from typing import Any, Iterator

from .line_log import LineLog, Place
from .user_code import is_users_file

_MODULE_PREFIX = "nn.Module: "


def _walk(roots: list[Any]) -> Iterator[Any]:
    pending = list(roots)
    while pending:
        event = pending.pop()
        yield event
        pending.extend(event.children)


def labels_of_modules(roots: list[Any]) -> dict[int, str]:
    """Returns what the trace calls each module that ran, such as `Linear_3`, by the module's identity."""
    labels = {}
    for event in _walk(roots):
        if event.name.startswith(_MODULE_PREFIX):
            labels[event.extra_fields.module.self_ptr] = event.name[len(_MODULE_PREFIX):]
    return labels


def _whole_path(shortened: str) -> str:
    """Undoes PyTorch's cutting of an entry of `sys.path` from the front of a file's name."""
    paths = (os.path.join(os.path.abspath(folder), shortened) for folder in sys.path)
    return next((path for path in paths if os.path.isfile(path)), shortened)


def add_calling_lines(roots: list[Any], lines: LineLog) -> None:
    """Puts each call that the user's code makes on its line, for a Python that cannot follow every line.

    Operators such as `a @ b` make no call. Between its calls, a function is therefore at line 0, which means unknown.
    """
    paths: dict[str, str] = {}
    events: list[tuple[int, int]] = []
    calls = [event for event in _walk(roots) if event.tag.name in ("PyCall", "PyCCall")]
    thread = next((event.start_tid for event in calls if event.name.endswith("_opscope_work")), None)
    for event in calls:
        caller = event.extra_fields.caller
        if caller.file_name not in paths:
            paths[caller.file_name] = _whole_path(caller.file_name)
        file = paths[caller.file_name]
        if event.start_tid == thread and is_users_file(file):
            for nanos, line in ((event.start_time_ns, caller.line_number), (event.end_time_ns, 0)):
                events.append((nanos, lines.position_of(Place(file, line, caller.function_name))))
    events.sort(key=lambda event: event[0])
    lines.events.extend(number for event in events for number in event)
