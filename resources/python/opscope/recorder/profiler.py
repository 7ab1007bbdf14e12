"""What the recorder needs from a framework's profiler."""

from __future__ import annotations

import abc
from typing import Any

from .line_log import LineLog
from .stopwatch import Stopwatch


class Profiler(abc.ABC):
    """Makes one trace. Its methods are called on one thread."""

    @abc.abstractmethod
    def rank(self) -> int | None:
        """Returns this process's rank, or None unless the framework runs it as one of several."""

    @abc.abstractmethod
    def new_stopwatch(self) -> Stopwatch:
        """Returns a stopwatch that suits the device in use."""

    @abc.abstractmethod
    def prepare(self) -> None:
        """Does the slow part of starting."""

    @abc.abstractmethod
    def start(self) -> None:
        """Starts to record."""

    @abc.abstractmethod
    def marker(self, step: int) -> Any:
        """Returns a context manager that marks a step in the trace."""

    def end_step(self) -> None:
        """Is called as each step ends, before its marker is closed."""

    def mute(self) -> None:
        """Makes this thread record no more ops."""

    def detach_on_stop(self) -> bool:
        """Asks the profiler to let go of the device as it stops. Says whether later steps will be free of its cost."""
        return True

    @abc.abstractmethod
    def stop(self) -> None:
        """Leaves the profiler off, however far it has come. It may be called again."""

    @abc.abstractmethod
    def describe(self, lines: LineLog) -> dict[str, Any]:
        """Returns the framework's members of the recording, and adds to `lines` what only the framework knows."""

    @abc.abstractmethod
    def write(self, folder: str, recording: bytes) -> dict[str, str]:
        """Writes the trace into an empty folder, with `recording` near its end.

        Returns the path of each file by the ending that its name should have. The trace comes first.
        """
