"""Decides which steps are timed without the profiler, and which are recorded.

The schedule is a generator, so that it reads from top to bottom: each `yield` lets the program run one step.
"""

from __future__ import annotations

import itertools
import threading
import time
from typing import Any, Generator, Iterator

from . import storage
from .messages import Listener
from .profiler import Profiler
from .settings import Settings, rank_by_launcher
from .stopwatch import Stopwatch
from .tracing import Tracing

_STEPS_OF_RUN = 5
_MOST_RUNS_BEFORE = 3
_RUNS_AFTER = 4
_CLEARLY_SLOWER = 1.25
_SLOW_STEP_MICROS = 500_000
_MOST_SETTLING_STEPS = 16
# The ranks of a job must record the same steps, and cannot ask each other. So they go by counts alone.
_FIRST_STEP_OF_JOB = 10


def steady_part(run: list[float], run_before: list[float]) -> list[float]:
    """Returns the steps of `run` from which on the program has warmed up. It is empty if the program has not."""
    # A run that repeats the one before is steady, however uneven its steps are.
    if run_before and sum(run) > 0.85 * sum(run_before) and sum(run_before) > 0.85 * sum(run):
        return run
    last = run[-3:]
    if last[0] > _CLEARLY_SLOWER * max(last[1:]) or max(last) > 3 * min(last):
        return []
    return list(itertools.dropwhile(lambda micros: micros > _CLEARLY_SLOWER * max(last), run))


class Schedule:
    def __init__(self, settings: Settings, profiler: Profiler, description: str, tell: Listener) -> None:
        """`description` says what a step is, such as `each call of SGD.step`."""
        # The number of the step that the program is in. Whoever advances the schedule sets it first.
        self.step = 0
        # Nothing is to be done until the program has come to this step.
        self.waits_for_step = 0
        self.trace = ""
        self._settings = settings
        self._profiler = profiler
        self._description = description
        self._tell = tell
        rank = profiler.rank()
        self._rank = rank_by_launcher() if rank is None else rank
        self._runs: list[list[float]] = []
        self._tracing: Tracing | None = None
        self._first_recorded: int | None = None

    @property
    def has_begun(self) -> bool:
        """Says whether the profiler has been turned on, so that it is too late to choose other steps."""
        return self._tracing is not None

    def steps(self) -> Iterator[None]:
        yield from self._wait()
        self._tracing = tracing = Tracing(self._profiler, self._settings)
        self._tell("began", "")
        pause_start = time.perf_counter()
        tracing.prepare()
        first_step = self._first_step()
        if first_step is None:
            yield from self._settle(pause_start)
        elif self.step < first_step:
            yield
        tracing.start()
        self._first_recorded = self.step
        for _ in range(self._settings.steps):
            tracing.begin_step(self.step)
            yield
            tracing.end_step()
        pause_start = time.perf_counter()
        leaves_no_cost = self._profiler.detach_on_stop()
        self._save({})
        if leaves_no_cost:
            yield from self._settle(pause_start)
            yield from self._time_afterwards()

    def cut_short(self) -> None:
        """Turns the profiler off before its time, and saves the steps that are complete."""
        if self._tracing and not self.trace:
            self._tracing.stop()
            if self._first_recorded is not None and self.step > self._first_recorded:
                self._save({"unfinished_step": self.step})

    def abandon(self) -> None:
        if self._tracing:
            self._tracing.stop()

    def leave_in_child(self) -> None:
        if self._tracing and not self.trace:
            self._tracing.leave_in_child()

    def _first_step(self) -> int | None:
        """Returns the number of the first step to record, or None if the times of the steps decide that."""
        if self._settings.skip is None and self._rank is not None:
            return _FIRST_STEP_OF_JOB
        return self._settings.skip

    def _usual_micros(self) -> float:
        """Returns the mean step before the recording. It is 0 if that is unknown, or must not decide anything."""
        return sum(self._runs[0]) / len(self._runs[0]) if self._runs and self._rank is None else 0

    def _timed(self, count: int) -> Generator[None, None, list[float]]:
        stopwatch: Stopwatch = self._profiler.new_stopwatch()
        stopwatch.lap()
        for _ in range(count):
            yield
            stopwatch.lap()
        return stopwatch.read_micros()

    def _wait(self) -> Iterator[None]:
        first_step = self._first_step()
        if first_step is not None:
            # One step before the first is left for the profiler to warm up in, and the program's first two are cold.
            self.waits_for_step = min(max(first_step - 1 - _STEPS_OF_RUN, 2), first_step - 1)
            while self.step < self.waits_for_step:
                yield
            if self.step < first_step - 1:
                self._runs = [(yield from self._timed(first_step - 1 - self.step))]
            return
        run: list[float] = []
        for _ in range(_MOST_RUNS_BEFORE):
            run_before, run = run, (yield from self._timed(_STEPS_OF_RUN))
            steady = steady_part(run, run_before)
            if steady:
                break
        self._runs = [steady or run]

    def _settle(self, pause_start: float) -> Iterator[None]:
        """Lets steps pass after a pause. A loader fills its queue meanwhile, and until that is empty no step waits."""
        usual_micros = self._usual_micros()
        # Any loader that works ahead has a thread in this process.
        may_have_loader = threading.active_count() > 1
        if may_have_loader and 0 < usual_micros < (time.perf_counter() - pause_start) * 1e6:
            for _ in range(_MOST_SETTLING_STEPS):
                if (yield from self._timed(1))[0] > 0.6 * usual_micros:
                    break
        # This step fills the caches, and the device's queue.
        yield

    def _save(self, members: dict[str, Any]) -> None:
        assert self._tracing and self._first_recorded is not None
        self._tracing.stop()
        stem = "trace" if self._rank is None else f"rank{self._rank}"
        self.trace = self._tracing.save(self._settings.folder, stem, {"step": self._description, **members}, self._runs)
        for note in self._tracing.notes:
            self._tell("note", note)
        last = self.step - 1
        steps = f"step {last}" if last == self._first_recorded else f"steps {self._first_recorded} to {last}"
        self._tell("saved", f"{steps}, where a step is {self._description}")

    def _time_afterwards(self) -> Iterator[None]:
        """Times more steps, since the few before the recording say little about the noise."""
        is_slow = self._usual_micros() > _SLOW_STEP_MICROS
        for _ in range(1 if is_slow else _RUNS_AFTER):
            self._runs.append((yield from self._timed(_STEPS_OF_RUN)))
            storage.replace_times(self.trace, self._runs)
