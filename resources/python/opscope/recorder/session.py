"""The recorder's one attempt in a process: it advances the schedule, and ends it whatever happens to the program."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
import weakref
from typing import Any, Callable, Iterable, Iterator

from .hooks import Hooks, is_interruption
from .messages import Listener
from .monitoring import is_python_profiled
from .profiler import Profiler
from .schedule import Schedule
from .settings import Settings, rank_by_launcher

_MOST_FOREIGN_STEPS = 8


class _Token:
    pass


class Session:
    def __init__(self, settings: Settings, tell: Listener) -> None:
        self.settings = settings
        self.tell = tell
        self.hooks = Hooks(self._on_fault)
        # Says whether a profiler of the program's own is running. Two at once would crash the program.
        self.program_profiles = False
        self._schedule: Schedule | None = None
        self._steps: Iterator[None] = iter(())
        self._thread = 0
        self._foreign_step_count = 0
        self._has_met_profiler = False
        self._of_thread = threading.local()

    def watch_pythons_profiler(self) -> None:
        if "cProfile" in sys.modules:
            self.watch_profiler(sys.modules["cProfile"].Profile, ["enable"], "disable")

    @property
    def has_begun(self) -> bool:
        return self._schedule is not None and self._schedule.has_begun

    @property
    def steps_to_pass(self) -> int:
        """The number of steps after the latest boundary whose own boundaries are of no interest."""
        return max(self._schedule.waits_for_step - self._schedule.step - 1, 0) if self._schedule else 0

    @property
    def trace(self) -> str:
        """The path of the trace, which is empty until that has been saved."""
        return self._schedule.trace if self._schedule else ""

    def begin_step(self, number: int, description: str, new_profiler: Callable[[], Profiler]) -> None:
        """Marks the boundary between two steps. The last two arguments matter only at the first boundary."""
        if not self.hooks.is_active or not self._follows_this_thread():
            return
        if not self.has_begun and is_python_profiled():
            self._has_met_profiler = True
            self.start_over()
            return
        if self.program_profiles:
            return
        if self._schedule is None:
            self._schedule = Schedule(self.settings, new_profiler(), description, self.tell)
            self._steps = self._schedule.steps()
        self._schedule.step = number
        try:
            next(self._steps)
        except StopIteration:
            self._close()
            if self.settings.stops_program:
                _stop_program()

    def start_over(self) -> None:
        """Forgets the steps so far, because something else has turned out to be the step. It must not have begun."""
        self._schedule = None

    def watch_profiler(self, owner: Any, starts: Iterable[str], stop: str) -> None:
        """Gives way to a profiler of the program's own, which these functions of `owner` start and stop."""
        for start in starts:
            self.hooks.observe(owner, start, before=lambda *args: self._yield_to_program())
        self.hooks.observe(owner, stop, after=lambda *args: setattr(self, "program_profiles", False))

    def _yield_to_program(self) -> None:
        """Turns the profiler off, because the program is about to start one of its own."""
        self.program_profiles = self._has_met_profiler = True
        if self.has_begun:
            self.end("the program started a profiler of its own")
        else:
            self.start_over()

    def end(self, cause: str) -> None:
        """Saves what has been recorded so far, and says why there is no more. `cause` completes `because …`."""
        if not self.hooks.is_active:
            return
        schedule = self._schedule
        if schedule and not schedule.trace:
            schedule.cut_short()
            if schedule.trace:
                self.tell("note", f"fewer steps were recorded than asked for, because {cause}")
            else:
                advice = "" if self.program_profiles else "; a lower skip starts the recording sooner"
                when = f"before step {schedule.waits_for_step}" if self.steps_to_pass else f"in step {schedule.step}"
                self.tell("failed", f"{cause} {when}, and no step had been recorded by then{advice}")
        elif not schedule and self._has_met_profiler:
            self.tell("failed", "the program runs a profiler of its own, and two cannot run at once")
        self._close()

    def leave_in_child(self) -> None:
        """Makes a forked process forget its parent's recording."""
        if self._schedule and self.hooks.is_active:
            self._schedule.leave_in_child()
        self.hooks.remove_all()

    def _follows_this_thread(self) -> bool:
        """Keeps to one thread, since a profiler does. Another takes over once the steps have left this one for good."""
        self._foreign_step_count = 0 if threading.get_ident() == self._thread else self._foreign_step_count + 1
        if not self.has_begun and (not self._thread or self._foreign_step_count > _MOST_FOREIGN_STEPS):
            self.start_over()
            self._thread = threading.get_ident()
            self._watch_end_of_thread()
        return threading.get_ident() == self._thread

    def _watch_end_of_thread(self) -> None:
        """A profiler can be stopped only on its own thread, so that is done when this thread or the program ends."""
        if hasattr(self._of_thread, "token"):
            return
        process, thread = os.getpid(), threading.get_ident()
        is_main = threading.current_thread() is threading.main_thread()

        def on_end() -> None:
            if (os.getpid(), threading.get_ident(), self._thread) == (process, thread, thread):
                if is_main or self.has_begun:
                    self.hooks.run(self.end, "the program ended" if is_main else "the thread of the steps ended")
                self._thread = 0

        # The token goes with the thread. If the program ends first, `finalize` is called then.
        self._of_thread.token = _Token()
        weakref.finalize(self._of_thread.token, on_end)
        # A process that multiprocessing has started leaves without that.
        if "multiprocessing.util" in sys.modules:
            sys.modules["multiprocessing.util"].Finalize(None, on_end, exitpriority=0)

    def _close(self) -> None:
        self.hooks.remove_all()
        if self.has_begun:
            self.tell("ended", "")

    def _on_fault(self, error: BaseException) -> None:
        if is_interruption(error):
            cause = f"the program was interrupted by {type(error).__name__}"
        elif isinstance(error, OSError):
            cause = f"the trace could not be written to {self.settings.folder}: {error.strerror or error}"
        else:
            cause = f"the recorder failed with {type(error).__name__}: {error}"
        rank = rank_by_launcher()
        self.tell("note" if self.trace else "failed", cause if rank is None else f"on rank {rank}, {cause}")
        with contextlib.suppress(Exception):
            if self._schedule:
                self._schedule.abandon()
        with contextlib.suppress(Exception):
            self._close()


def _stop_program() -> None:
    if threading.current_thread() is threading.main_thread():
        sys.exit(0)
    # SystemExit would end only this thread.
    os.kill(os.getpid(), signal.SIGTERM)
