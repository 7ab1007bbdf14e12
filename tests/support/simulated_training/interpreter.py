"""Writes Python's frames as PyTorch's profiler does, and logs their lines as the recorder does."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from .sources import Place, place_with, places_of
from .trace import MICROSECOND, Json, Trace


class Interpreter:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._ids = itertools.count(1)
        self._open_ids: list[int] = []
        self._open_functions: list[list[Place]] = []
        self._line_events: list[tuple[int, Place]] = []

    @contextmanager
    def frame(self, name: str) -> Iterator[None]:
        """Runs the body in a frame without lines, such as a library's."""
        parent = self._open_ids[-1] if self._open_ids else None
        self._open_ids.append(next(self._ids))
        with self._trace.slice("python_function", name, {"Python parent id": parent, "Python id": self._open_ids[-1]}):
            yield
        self._open_ids.pop()

    @contextmanager
    def function(self, file: str, name: str) -> Iterator[None]:
        """Runs the body in a function of the sample's program."""
        places = places_of(file, name)
        self._open_functions.append(places)
        with self.frame(f"{file}({places[0].line}): {places[0].function}"):
            yield
        self._open_functions.pop()

    def line(self, fragment: str, nanos: float = 2 * MICROSECOND) -> None:
        """Comes to the line of the current function that holds the fragment, and spends some time on it."""
        self._line_events.append((self._trace.now, place_with(self._open_functions[-1], fragment)))
        self._trace.spend(nanos)

    def forget_lines(self) -> None:
        self._line_events.clear()

    def stored_lines(self, base_nanos: int, running: list[Place]) -> Json:
        """Returns the members about lines that docs/stored-formats.md describes."""
        places = list(dict.fromkeys(running + [place for _, place in self._line_events]))
        events: list[int] = []
        previous = -base_nanos
        for time, place in self._line_events:
            events += [time - previous, places.index(place)]
            previous = time
        return {"places": places, "line_events": events, "running_places": list(range(len(running))),
                "lasting_count": len(running)}
