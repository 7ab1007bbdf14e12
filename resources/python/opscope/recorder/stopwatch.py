"""Times steps while the profiler is off."""

from __future__ import annotations

import time
from typing import Any, Callable


class Stopwatch:
    """Times consecutive steps by the host's clock. `wait` returns when the device has done all that it was given."""

    def __init__(self, wait: Callable[[], None]) -> None:
        self._wait = wait
        self._seconds: list[float] = []

    def lap(self) -> None:
        """Marks the boundary between two steps. The first call starts the first step."""
        if not self._seconds:
            self._wait()
        self._seconds.append(time.perf_counter())

    def read_micros(self) -> list[float]:
        """Returns the time of each step. Call it right after `lap`."""
        micros = [(end - start) * 1e6 for start, end in zip(self._seconds, self._seconds[1:])]
        # The second wait finds nothing to wait for, and so shows what asking costs.
        backlog_micros = self._micros_of_wait() - self._micros_of_wait()
        # A host that has run ahead of its device knows only the time of all the steps together.
        if backlog_micros > 0.05 * sum(micros):
            return [(sum(micros) + backlog_micros) / len(micros) for _ in micros]
        return micros

    def _micros_of_wait(self) -> float:
        start = time.perf_counter()
        self._wait()
        return (time.perf_counter() - start) * 1e6


class CudaStopwatch(Stopwatch):
    """Times steps by events in the GPU's queue, so the host never has to wait between them."""

    def __init__(self, cuda: Any) -> None:
        self._cuda = cuda
        self._events: list[Any] = []

    def lap(self) -> None:
        self._events.append(self._cuda.Event(enable_timing=True))
        self._events[-1].record()

    def read_micros(self) -> list[float]:
        for event in self._events:
            event.synchronize()
        return [start.elapsed_time(end) * 1e3 for start, end in zip(self._events, self._events[1:])]
