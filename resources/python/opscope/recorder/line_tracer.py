"""Follows the user's code from line to line, on the thread that runs the steps."""

from __future__ import annotations

import threading
import time
from types import CodeType
from typing import Callable

from .line_log import LineLog, Place
from .monitoring import Monitor
from .user_code import is_users_file, running_frames

# Following a line costs ten times what a line of plain arithmetic does. So once a function has run this many lines in a
# row, each within this time, those lines are muted until it comes to another. Their time goes to the slowest of them.
_LINES_OF_TIGHT_LOOP = 200
_QUICK_LINE_NANOS = 3000
_MOST_EVENTS = 2_000_000


class _Function:
    """Holds what is known about one of the user's functions."""

    __slots__ = ("code", "positions", "line", "since_nanos", "quick_count", "quick_nanos", "is_muted")

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.positions: dict[int, int] = {}
        self.line = 0
        self.since_nanos = 0
        # These describe the current run of quick lines: its length, and the time of each line in it.
        self.quick_count = 0
        self.quick_nanos: dict[int, int] = {}
        self.is_muted = False


class LineTracer:
    def __init__(self, log: LineLog, monitor: Monitor) -> None:
        """Starts to look for the user's functions. Their lines count once `begin` has been called."""
        self.has_overflowed = False
        self._log = log
        self._monitor = monitor
        self._functions: dict[int, _Function] = {}
        monitor.on("LINE", self._line_callback())
        for event in ("PY_START", "PY_RESUME"):
            monitor.on(event, self._on_call)
        monitor.listen_everywhere("PY_START", "PY_RESUME")
        for frame in running_frames():
            self._on_call(frame.f_code, 0)

    def begin(self) -> None:
        del self._log.events[:]

    def begin_step(self) -> None:
        """Notes the line of each running function, which has no event of its own while the function waits in a call."""
        for function in list(self._functions.values()):
            if function.is_muted:
                self._unmute(function)
        now = time.time_ns()
        for frame in reversed(list(running_frames())):
            if id(frame.f_code) in self._functions and frame.f_lineno:
                self._log.events.extend((now, self._position(self._functions[id(frame.f_code)], frame.f_lineno)))

    def stop(self) -> None:
        self._monitor.close()
        if len(self._log.events) > 2 * _MOST_EVENTS:
            self.has_overflowed = True
            del self._log.events[:]

    def _on_call(self, code: CodeType, offset: int) -> object:
        if id(code) not in self._functions and is_users_file(code.co_filename):
            self._functions[id(code)] = _Function(code)
            self._monitor.listen_in(code, "LINE")
        return self._monitor.disable

    def _position(self, function: _Function, line: int) -> int:
        code = function.code
        function.positions[line] = self._log.position_of(Place(code.co_filename, line, code.co_name))
        return function.positions[line]

    def _unmute(self, function: _Function) -> None:
        function.is_muted, function.quick_count, function.quick_nanos = False, 0, {}
        self._monitor.listen_in(function.code, "LINE")

    def _line_callback(self) -> Callable[[CodeType, int], object]:
        """Returns the callback. It runs for every line, so it keeps all that it needs in local names."""
        functions, events, disable = self._functions, self._log.events, self._monitor.disable
        now_nanos, this_thread, thread = time.time_ns, threading.get_ident, threading.get_ident()

        def on_line(code: CodeType, line: int) -> object:
            now = now_nanos()
            if this_thread() != thread:
                return None
            if len(events) > 2 * _MOST_EVENTS:
                return disable
            function = functions[id(code)]
            if function.is_muted:
                if line in function.quick_nanos:
                    return disable
                self._unmute(function)
            elif now - function.since_nanos < _QUICK_LINE_NANOS:
                nanos = function.quick_nanos
                nanos[function.line] = nanos.get(function.line, 0) + now - function.since_nanos
                function.quick_count += 1
                if function.quick_count >= _LINES_OF_TIGHT_LOOP and line in nanos:
                    function.is_muted = True
                    line = max(nanos, key=nanos.__getitem__)
            elif function.quick_count:
                function.quick_count, function.quick_nanos = 0, {}
            function.line, function.since_nanos = line, now
            events.extend((now, function.positions.get(line) or self._position(function, line)))
            return None

        return on_line
