"""Drives JAX's profiler."""

from __future__ import annotations

import contextlib
import glob
import itertools
import operator
import os
import shutil
import sys
import tempfile
from typing import Any, Iterator

from . import wire
from .line_log import LineLog, Place
from .profiler import Profiler
from .session import Session
from .stopwatch import Stopwatch
from .user_code import is_users_file

# These are field numbers of proto/xspace.proto. They lead from an XSpace through its planes, their kinds of event and
# those kinds' stats to the HLO modules, and from there to each module's index of frames.
_PATH_TO_STATS = (1, 4, 2, 5, 6)
_PATH_TO_FRAME_INDEX = (1, 17)
_NEWEST_ARRAYS = 64


def watch_jax_profilers(jax: Any, session: Session) -> None:
    """Tells the session when the program starts or stops a profiler of its own."""
    # The context manager jax.profiler.trace calls the functions in the module that defines them.
    for module in (jax.profiler, sys.modules[jax.profiler.start_trace.__module__]):
        session.watch_profiler(module, ["start_trace"], "stop_trace")


def _places_of_compiled_ops(xspace: memoryview) -> Iterator[Place]:
    for stat in wire.parts(xspace, *_PATH_TO_STATS):
        # Not every stat that holds bytes is an HLO module.
        with contextlib.suppress(IndexError, UnicodeDecodeError):
            for index in wire.parts(stat, *_PATH_TO_FRAME_INDEX):
                files, functions = ([str(name, "utf-8") for name in wire.parts(index, number)] for number in (1, 2))
                for location in wire.parts(index, 3):
                    file_id, function_id, line = (wire.integer(location, number) for number in (1, 2, 3))
                    yield Place(files[file_id - 1], line, functions[function_id - 1])


def _plane_with(recording: bytes) -> bytes:
    """Returns a field to append to an XSpace: a plane with no lines, whose one stat holds the recording."""
    stat_kind = wire.field(1, 1) + wire.field(2, wire.field(1, 1) + wire.field(2, "opscopeRecording"))
    stat = wire.field(1, 1) + wire.field(5, recording)
    return wire.field(1, wire.field(2, "/opscope") + wire.field(5, stat_kind) + wire.field(6, stat))


class JaxProfiler(Profiler):
    def __init__(self, jax: Any) -> None:
        self._jax = jax
        # JAX wants a folder when it starts, and writes to it when it stops.
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._is_started = False

    def rank(self) -> int | None:
        return self._jax.process_index() if self._jax.process_count() > 1 else None

    def new_stopwatch(self) -> Stopwatch:
        return Stopwatch(self._wait_for_devices)

    def _wait_for_devices(self) -> None:
        # A program may hold very many arrays. They are listed by age, and those that are not ready are the newest.
        arrays = self._jax.live_arrays()
        ends = arrays if len(arrays) < 2 * _NEWEST_ARRAYS else arrays[:_NEWEST_ARRAYS] + arrays[-_NEWEST_ARRAYS:]
        # A computation that has failed is the program's to report, when it asks for the result.
        with contextlib.suppress(RuntimeError):
            pending = list(itertools.filterfalse(operator.methodcaller("is_ready"), ends))
            if pending:
                self._opscope_wait(pending)

    def _opscope_wait(self, arrays: list[Any]) -> None:
        """opscope knows this name, and counts the wait as part of the step."""
        for array in arrays:
            array.block_until_ready()

    def prepare(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="opscope-")

    def start(self) -> None:
        assert self._scratch
        self.end_step()
        self._jax.profiler.start_trace(self._scratch.name)
        self._is_started = True

    def marker(self, step: int) -> Any:
        return self._jax.profiler.StepTraceAnnotation("step", step_num=step)

    def end_step(self) -> None:
        # On a CPU the trace does not say which call an op belongs to, so it must run within that call's step.
        if self._jax.default_backend() == "cpu":
            self._wait_for_devices()

    def stop(self) -> None:
        if self._is_started:
            self._is_started = False
            self._wait_for_devices()
            self._jax.profiler.stop_trace()

    def _written(self, ending: str) -> list[str]:
        assert self._scratch
        return glob.glob(os.path.join(glob.escape(self._scratch.name), "plugins", "profile", "*", "*" + ending))

    def describe(self, lines: LineLog) -> dict[str, Any]:
        with open(self._written(".xplane.pb")[0], "rb") as file:
            for place in _places_of_compiled_ops(memoryview(file.read())):
                if is_users_file(place.file):
                    lines.position_of(place)
        return {"versions": {"JAX": self._jax.__version__}}

    def write(self, folder: str, recording: bytes) -> dict[str, str]:
        assert self._scratch
        # The second file is JAX's own export for Perfetto.
        files = {ending: shutil.move(path, folder) for ending in (".xplane.pb", ".trace.json.gz")
                 for path in self._written(ending)}
        self._scratch.cleanup()
        with open(files[".xplane.pb"], "ab") as file:
            file.write(_plane_with(recording))
        return files
