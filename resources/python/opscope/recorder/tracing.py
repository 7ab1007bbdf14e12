"""Makes one trace: it runs the profiler and the line tracer side by side, and saves what both have seen."""

from __future__ import annotations

import contextlib
import platform
import sys
from typing import Any

from . import storage
from .line_log import LineLog, Place
from .line_tracer import LineTracer
from .monitoring import new_monitor
from .profiler import Profiler
from .settings import Settings
from .user_code import is_users_file, running_frames


def _users_frames() -> list[tuple[int, Place]]:
    """Returns the identity and the first line of each of the user's running functions, outermost first."""
    frames = [frame for frame in running_frames() if is_users_file(frame.f_code.co_filename)]
    return [(id(frame), Place(frame.f_code.co_filename, frame.f_code.co_firstlineno, frame.f_code.co_name))
            for frame in reversed(frames)]


class Tracing:
    def __init__(self, profiler: Profiler, settings: Settings) -> None:
        self.notes: list[str] = []
        self._profiler = profiler
        self._settings = settings
        self._lines = LineLog()
        self._tracer: LineTracer | None = None
        self._running_frames: list[tuple[int, Place]] = []
        self._open_marker = contextlib.ExitStack()

    def prepare(self) -> None:
        self._profiler.prepare()
        monitor = new_monitor()
        if monitor:
            self._tracer = LineTracer(self._lines, monitor)

    def start(self) -> None:
        self._running_frames = _users_frames()
        self._profiler.start()
        if self._tracer:
            self._tracer.begin()
            self._tracer.begin_step()

    def begin_step(self, number: int) -> None:
        if self._tracer:
            self._tracer.begin_step()
        self._open_marker.enter_context(self._profiler.marker(number))

    def end_step(self) -> None:
        self._profiler.end_step()
        self._open_marker.close()

    def stop(self) -> None:
        """Turns everything off, however far it has come. It may be called again."""
        try:
            self._open_marker.close()
            if self._tracer:
                self._tracer.stop()
        finally:
            self._profiler.stop()

    def leave_in_child(self) -> None:
        """Keeps a forked process from recording for the rest of its life. It cannot stop its parent's profiler."""
        if self._tracer:
            self._tracer.stop()
        sys.setprofile(None)
        self._profiler.mute()

    def save(self, folder: str, stem: str, members: dict[str, Any], runs: list[list[float]]) -> str:
        """Writes the trace, and returns its path. `runs` holds the times of runs of steps without the profiler."""
        self._lines.running_places = [self._lines.position_of(place) for _, place in self._running_frames]
        self._lines.lasting_count = len(set(self._running_frames) & set(_users_frames()))
        if self._tracer and self._tracer.has_overflowed:
            self.notes.append("the steps ran too many lines to follow each one; record fewer steps to see them all")
        described = self._profiler.describe(self._lines)
        described["versions"]["Python"] = platform.python_version()
        everything = {"host": platform.node(), **members, **described,
                      **self._lines.stored(self._settings.stores_source)}
        return storage.save(self._profiler, folder, stem, everything, runs)
