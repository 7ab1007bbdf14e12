"""Attaches the recorder to a program that knows nothing of it, as `opscope record` does."""

from __future__ import annotations

import functools
import os
import sys

from .frameworks import profiler_of_framework_in_use
from .jax_profiler import watch_jax_profilers
from .jax_steps import JaxSteps
from .messages import listener_of_command
from .named_step import NamedStep
from .session import Session
from .settings import settings_of_command
from .step_finder import StepFinder
from .torch_graphs import GraphCaptures
from .torch_profiler import watch_torch_profilers
from .torch_steps import TorchSteps


@functools.lru_cache(maxsize=None)
def _finder_of_process() -> StepFinder:
    session = Session(settings_of_command(), listener_of_command())
    finder = StepFinder(session)

    def after_fork() -> None:
        # The child of a process that has run steps is a worker. The child of a launcher may be a rank.
        if finder.has_seen_any:
            session.leave_in_child()

    os.register_at_fork(after_in_child=after_fork)
    session.hooks.run(session.watch_pythons_profiler)
    if session.settings.step_function:
        NamedStep(finder, functools.partial(profiler_of_framework_in_use, session.settings))
    return finder


def _observe(name: str, finder: StepFinder) -> None:
    module = sys.modules[name]
    if name == "cProfile":
        finder.session.watch_pythons_profiler()
    elif name == "jax":
        watch_jax_profilers(module, finder.session)
        JaxSteps(module, finder)
    else:
        watch_torch_profilers(module, finder.session)
        TorchSteps(module, finder)
        GraphCaptures(module, finder.session)


def attach(name: str) -> None:
    """Observes `torch`, `jax` or `cProfile`, which the program has just imported."""
    finder = _finder_of_process()
    if name != "cProfile":
        finder.session.tell("framework", name)
    if finder.session.hooks.is_active:
        finder.session.hooks.run(_observe, name, finder)
