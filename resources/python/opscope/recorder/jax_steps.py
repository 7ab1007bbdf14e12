"""Watches the jitted functions of a JAX program. Of those that repeat, the one with the largest inputs is the step."""

from __future__ import annotations

import functools
import inspect
import operator
import os
import sys
import types
from typing import Any, Callable, cast

from .jax_profiler import JaxProfiler
from .named_step import has_name
from .step_finder import Candidate, Kind, StepFinder


class _ObservedFunction:
    """Stands in for a jitted function, which has methods such as `lower` that a plain function could not pass on."""

    def __init__(self, jitted: Any, observed: Callable[..., Any]) -> None:
        vars(self).update(_jitted=jitted, _observed=observed, __doc__=jitted.__doc__, __module__=jitted.__module__)

    # Python calls what this property returns, so the stand-in adds no frame and hardly any time of its own.
    __call__ = property(operator.attrgetter("_observed"))
    __class__ = property(lambda self: type(self._jitted))  # type: ignore[assignment]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._jitted, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._jitted, name, value)
        vars(self).pop(name, None)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(cast(Any, self), instance)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._jitted.__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(self._jitted)


class JaxSteps:
    def __init__(self, jax: Any, finder: StepFinder) -> None:
        self._jax = jax
        self._finder = finder
        self._hooks = finder.session.hooks
        # A program that jits its function anew in each step still has one candidate, since the code is the same.
        self._candidates: dict[Any, Candidate] = {}
        self._is_outside_transformations = sys.modules["jax._src.core"].trace_state_clean
        # This keeps the recorder's frames out of the source lines of compiled ops, and out of JAX's tracebacks.
        for module in ("jax._src.source_info_util", "jax._src.traceback_util"):
            sys.modules[module].register_exclusion(os.path.dirname(__file__))
        for name in ("jit", "pmap"):
            self._hooks.observe(jax, name, substitute=self._observed)
        if not finder.session.settings.step_function:
            self._hooks.observe(jax.stages.Compiled, "__call__", before=self._on_call_of_compiled, is_method=True)

    def _candidate(self, key: Any, name: str, kind: Kind) -> Candidate:
        if key not in self._candidates:
            self._candidates[key] = Candidate(name, functools.partial(JaxProfiler, self._jax), kind)
        return self._candidates[key]

    def _observed(self, jitted: Any) -> Any:
        """Returns what the program gets in place of a result of `jax.jit`, or None if it may have that itself."""
        # Without a function, jit returns a decorator.
        if not hasattr(jitted, "lower"):
            return self._hooks.observed(jitted, substitute=self._observed)
        function = inspect.unwrap(jitted)
        while isinstance(function, functools.partial):
            function = function.func
        function = inspect.unwrap(function)
        code = getattr(function, "__code__", None)
        wanted = self._finder.session.settings.step_function
        if wanted and not (code and has_name(code, wanted)):
            return None
        name = getattr(function, "__name__", type(function).__name__)
        candidate = self._candidate((code, name), name, Kind.NAMED if wanted else Kind.CALL)
        observed = self._hooks.observed(jitted, before=functools.partial(self._on_call, candidate))
        return _ObservedFunction(jitted, observed)

    def _on_call_of_compiled(self, compiled: Any, *args: Any) -> int:
        candidate = self._candidate(id(compiled), "a function that was compiled ahead of time", Kind.CALL)
        return self._on_call(candidate, *args)

    def _on_call(self, candidate: Candidate, *args: Any) -> int:
        if not self._is_outside_transformations():
            return 0
        if candidate.runs == 0:
            arrays = [leaf for leaf in self._jax.tree_util.tree_leaves(args) if hasattr(leaf, "shape")]
            candidate.weight = sum(int(getattr(array, "size", 0)) for array in arrays)
        return self._finder.ran(candidate)
