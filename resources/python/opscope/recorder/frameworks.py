"""Chooses the profiler for steps that do not say which framework they use."""

from __future__ import annotations

import sys

from .jax_profiler import JaxProfiler
from .profiler import Profiler
from .settings import Settings
from .torch_profiler import TorchProfiler


def profiler_of_framework_in_use(settings: Settings) -> Profiler:
    """A JAX program may import PyTorch for its loader, and a library may import JAX without using it.

    So JAX is in use if it has made any arrays.
    """
    jax, torch = sys.modules.get("jax"), sys.modules.get("torch")
    if jax and (not torch or (sys.modules["jax._src.xla_bridge"]._backends and jax.live_arrays())):
        return JaxProfiler(jax)
    if torch:
        return TorchProfiler(torch, settings)
    raise RuntimeError("the program has imported neither PyTorch nor JAX")
