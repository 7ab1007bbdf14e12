"""Keeps the host's clock and the events of the trace. All times are whole nanoseconds."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MICROSECOND = 1000
MILLISECOND = 1000 * MICROSECOND
SECOND = 1000 * MILLISECOND

PROCESS = 4100
MAIN_THREAD = PROCESS
AUTOGRAD_THREAD = 4163

Json = dict[str, Any]


class Trace:
    def __init__(self) -> None:
        self.events: list[Json] = []
        self.now = 0
        self.thread = MAIN_THREAD
        self._random = random.Random(1)

    def jittered(self, nanos: float, spread: float) -> int:
        """Returns a time that differs from the given one by no more than the share `spread`."""
        return round(nanos * (1 + spread * (2 * self._random.random() - 1)))

    def spend(self, nanos: float, spread: float = 0.1) -> None:
        self.now += self.jittered(nanos, spread)

    def add(self, phase: str, category: str, name: str, **members: Any) -> Json:
        """Adds an event, which is on the current thread and at the current time unless `members` says otherwise."""
        event = {"ph": phase, "cat": category, "name": name, "pid": PROCESS, "tid": self.thread,
                 "ts": self.now / MICROSECOND, **members}
        self.events.append(event)
        return event

    @contextmanager
    def slice(self, category: str, name: str, args: Json) -> Iterator[None]:
        """Adds a slice around the body. Entering and leaving take a moment, so that slices nest strictly."""
        start = self.now
        event = self.add("X", category, name, args=args)
        self.now += MICROSECOND
        yield
        self.now += MICROSECOND
        event["dur"] = (self.now - start) / MICROSECOND
        self.now += MICROSECOND
