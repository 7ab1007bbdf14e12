"""Attaches the recorder to a loop that marks its own steps, as one in a notebook does."""

from __future__ import annotations

import functools
import glob
import os
import sys

from .frameworks import profiler_of_framework_in_use
from .jax_profiler import watch_jax_profilers
from .session import Session
from .settings import Settings
from .torch_graphs import GraphCaptures
from .torch_profiler import watch_torch_profilers


def holds_recording(folder: str) -> bool:
    return any(glob.glob(os.path.join(glob.escape(folder), pattern))
               for pattern in ("*.pt.trace.json*", "*.xplane.pb", "capture_traces"))


class MarkedLoop:
    def __init__(self, settings: Settings) -> None:
        # Holds what the user should be told, in sentences.
        self.notes: list[str] = []
        self.session = Session(settings, self._listen)
        self._step = 0

    def begin(self) -> None:
        self.session.hooks.run(self._watch_frameworks)
        if self.session.settings.skip == 0:
            self.session.hooks.run(self._begin_step)

    def end_step(self) -> None:
        self._step += 1
        self._begin_step()

    def end(self) -> None:
        self.session.hooks.run(self.session.end, "the block ended")
        if not self.session.trace and not self.notes:
            self.notes.append("nothing was recorded: step() was never called")

    def _begin_step(self) -> None:
        new_profiler = functools.partial(profiler_of_framework_in_use, self.session.settings)
        self.session.begin_step(self._step, "each call of step()", new_profiler)

    def _watch_frameworks(self) -> None:
        self.session.watch_pythons_profiler()
        if "jax" in sys.modules:
            watch_jax_profilers(sys.modules["jax"], self.session)
        if "torch" in sys.modules:
            watch_torch_profilers(sys.modules["torch"], self.session)
            GraphCaptures(sys.modules["torch"], self.session)

    def _listen(self, kind: str, text: str) -> None:
        if kind in ("failed", "note"):
            self.notes.append(f"nothing was recorded: {text}" if kind == "failed" else text)
