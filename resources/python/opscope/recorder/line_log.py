"""Keeps the times at which the user's functions come to each of their lines."""

from __future__ import annotations

import array
import linecache
from typing import Any, NamedTuple

# A line that holds a table of data would swell the recording, and no view has room for it.
_LONGEST_SOURCE = 500


class Place(NamedTuple):
    file: str
    line: int
    function: str


class LineLog:
    def __init__(self) -> None:
        self._positions: dict[Place, int] = {}
        # Each event is two numbers: the nanoseconds since 1970, and the position of a place.
        self.events = array.array("q")
        # Holds the first lines of the functions that were running as the recording began, outermost first.
        self.running_places: list[int] = []
        # Counts those of them that were still running at its end.
        self.lasting_count = 0

    def position_of(self, place: Place) -> int:
        return self._positions.setdefault(place, len(self._positions))

    def stored(self, with_source: bool) -> dict[str, Any]:
        """Returns the members that docs/stored-formats.md describes."""

        def source_of(place: Place) -> str:
            return linecache.getline(place.file, place.line).strip()[:_LONGEST_SOURCE] if with_source else ""

        times = self.events[0::2]
        events = list(self.events)
        events[2::2] = [time - earlier for earlier, time in zip(times, times[1:])]
        return {"places": [[*place, source_of(place)] for place in self._positions], "line_events": events,
                "running_places": self.running_places, "lasting_count": self.lasting_count}
