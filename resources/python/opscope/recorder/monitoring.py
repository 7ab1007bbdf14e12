"""Listens to the interpreter through `sys.monitoring`, which Python has since 3.12."""

from __future__ import annotations

import sys
from types import CodeType
from typing import Any, Callable

_monitoring: Any = getattr(sys, "monitoring", None)

# Python reserves the other ids for debuggers, coverage, profilers and optimizers.
_UNRESERVED_TOOL_IDS = (3, 4)


class Monitor:
    """Has one of the interpreter's few tool ids until it is closed. Events are named as in `sys.monitoring.events`."""

    def __init__(self, tool_id: int) -> None:
        _monitoring.use_tool_id(tool_id, "opscope")
        # A callback returns this to hear no more of the event at that place in the code.
        self.disable: object = _monitoring.DISABLE
        self._tool_id: int | None = tool_id
        self._codes: dict[int, CodeType] = {}

    def on(self, event: str, callback: Callable[..., object]) -> None:
        _monitoring.register_callback(self._tool_id, getattr(_monitoring.events, event), callback)

    def listen_everywhere(self, *events: str) -> None:
        _monitoring.set_events(self._tool_id, sum(getattr(_monitoring.events, event) for event in events))
        # Places that an earlier monitor with this id has disabled would otherwise stay silent.
        _monitoring.restart_events()

    def listen_in(self, code: CodeType, event: str) -> None:
        """Listens to one event in `code`, also at the places where a callback has disabled it."""
        self._codes[id(code)] = code
        _monitoring.set_local_events(self._tool_id, code, 0)
        _monitoring.set_local_events(self._tool_id, code, getattr(_monitoring.events, event))

    def close(self) -> None:
        if self._tool_id is None:
            return
        _monitoring.set_events(self._tool_id, 0)
        for code in self._codes.values():
            _monitoring.set_local_events(self._tool_id, code, 0)
        _monitoring.free_tool_id(self._tool_id)
        self._tool_id = None


def is_python_profiled() -> bool:
    """Says whether a profiler of Python's calls is on, such as cProfile. A framework's would take its place."""
    return sys.getprofile() is not None or bool(_monitoring and _monitoring.get_tool(_monitoring.PROFILER_ID))


def new_monitor() -> Monitor | None:
    """Returns None if this Python is too old, or if other tools have taken the ids."""
    for tool_id in _UNRESERVED_TOOL_IDS if _monitoring else ():
        if _monitoring.get_tool(tool_id) is None:
            return Monitor(tool_id)
    return None
