"""Watches what a PyTorch program may do once in each step: an optimizer, a model, a compiled function or a graph."""

from __future__ import annotations

import functools
import sys
import weakref
from types import CodeType, FunctionType
from typing import Any, Callable

from .monitoring import new_monitor
from .named_step import has_name
from .step_finder import Candidate, Kind, StepFinder
from .torch_profiler import TorchProfiler, is_capturing
from .user_code import running_frames

# Looking at each call of a module costs about a microsecond, which must not go on for a whole run.
_MOST_MODULE_CALLS = 50_000


class TorchSteps:
    def __init__(self, torch: Any, finder: StepFinder) -> None:
        self._torch = torch
        self._finder = finder
        self._hooks = finder.session.hooks
        # Holds the candidate of each optimizer, model and graph by its identity, since not all of them can be hashed.
        self._candidates: dict[int, Candidate] = {}
        self._observed_classes: set[type] = set()
        self._optimizer_count = 0
        self._module_call_count = 0
        self._end_search: Callable[[], None] = lambda: None
        # Before Python 3.12, models are found by a hook on all modules. torch.compile would compile that too, and
        # again once it is gone, so it must go before anything compiled runs.
        self._has_global_hook = False
        self._hooks.is_compiling = getattr(getattr(torch, "compiler", None), "is_dynamo_compiling", bool)

        self._hooks.replace(torch, "compile", self._observing_results(torch.compile))
        if not finder.session.settings.step_function:
            self._hooks.observe(torch.optim.Optimizer, "__init__", after=self._on_new_optimizer)
            self._hooks.observe(torch.cuda.CUDAGraph, "replay", before=self._on_replay)
            self._search_for_models()

    def _new_candidate(self, name: str, kind: Kind = Kind.CALL) -> Candidate:
        return Candidate(name, functools.partial(TorchProfiler, self._torch, self._finder.session.settings), kind)

    def _add(self, owner: Any, name: str, kind: Kind = Kind.CALL) -> Candidate:
        candidate = self._candidates[id(owner)] = self._new_candidate(name, kind)
        weakref.finalize(owner, self._candidates.__delitem__, id(owner))
        return candidate

    def _ran(self, candidate: Candidate) -> None:
        if self._torch.utils.data.get_worker_info() is not None:
            self._hooks.remove_all()
        elif not is_capturing(self._torch):
            self._finder.ran(candidate)
        elif candidate.kind == Kind.OPTIMIZER:
            self._finder.forget_optimizers()

    def _is_inside_step(self, own_frame_count: int) -> bool:
        """Says whether the call that is being observed is made by a module or a compiled function."""
        module_call = self._torch.nn.Module._call_impl.__code__
        around = [frame for frame in running_frames()
                  if frame.f_code is module_call or frame.f_code.co_name == "_opscope_call"]
        return len(around) > own_frame_count

    # Optimizers

    def _on_new_optimizer(self, optimizer: Any, *args: Any) -> None:
        self._finder.expect_optimizer()
        kind = type(optimizer)
        if kind not in self._observed_classes:
            self._observed_classes.add(kind)
            # A scheduler keeps the method that it finds, and a compiled one would be compiled again if it changed. So
            # the observed method stays for good.
            kind.step = self._hooks.observed(kind.step, after=self._on_optimizer_step)

    def _on_optimizer_step(self, optimizer: Any, *args: Any) -> None:
        # An optimizer may step another, or call the method of its base class. Only the outermost call counts.
        if any(frame.f_code.co_name == "wrapper" and frame.f_code.co_filename.endswith("optimizer.py")
               for frame in running_frames()):
            return
        candidate = self._candidates.get(id(optimizer))
        if not candidate:
            candidate = self._add(optimizer, f"{type(optimizer).__name__}.step", Kind.OPTIMIZER)
            # Of several optimizers, the last to take its first step closes the loop, as a GAN's generator does.
            candidate.weight = self._optimizer_count = self._optimizer_count + 1
        self._ran(candidate)

    # Models

    def _search_for_models(self) -> None:
        monitor = new_monitor()
        if monitor:
            def on_start(code: CodeType, offset: int) -> None:
                self._hooks.run(self._on_any_module, sys._getframe(1).f_locals["self"])

            monitor.on("PY_START", on_start)
            monitor.listen_in(self._torch.nn.Module._call_impl.__code__, "PY_START")
            self._end_search = monitor.close
        else:
            def before_forward(module: Any, inputs: Any) -> None:
                self._hooks.run(self._on_any_module, module)

            self._has_global_hook = True
            self._end_search = self._torch.nn.modules.module.register_module_forward_pre_hook(before_forward).remove
        self._finder.on_choice.append(self._end_search)
        self._hooks.on_removal(self._end_search)

    def _on_any_module(self, module: Any) -> None:
        """Starts to observe a model, which is a module that has parameters and that no other module has called."""
        self._module_call_count += 1
        if self._module_call_count > _MOST_MODULE_CALLS:
            self._end_search()
        own_frame_count = 2 if issubclass(type(module), tuple(self._observed_classes)) else 1
        if id(module) not in self._candidates and not self._is_inside_step(own_frame_count):
            if any(True for _ in module.parameters()):
                self._finder.count(self._observe_model(module))

    def _observe_model(self, model: Any) -> Candidate:
        kind = type(model)
        if not issubclass(kind, tuple(self._observed_classes)):
            self._observed_classes.add(kind)
            self._hooks.observe(kind, "__call__", before=self._on_model_call)
        return self._add(model, type(getattr(model, "_orig_mod", model)).__name__)

    def _on_model_call(self, module: Any, *args: Any) -> None:
        candidate = self._candidates.get(id(module))
        if candidate:
            self._ran(candidate)

    # Graphs and compiled functions

    def _on_replay(self, graph: Any) -> None:
        if id(graph) in self._candidates:
            self._ran(self._candidates[id(graph)])
        elif not self._finder.chosen and not self._is_inside_step(1):
            self._ran(self._add(graph, "CUDAGraph.replay"))

    def _observing_results(self, compile_function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(compile_function)
        def _opscope_call(model: Any = None, **options: Any) -> Any:
            results = [compile_function(model, **options)]
            if self._hooks.is_active and not self._hooks.is_compiling():
                self._hooks.run(self._observe_compiled, model, results)
            return results[0]

        return _opscope_call

    def _observe_compiled(self, function: Any, results: list[Any]) -> None:
        """Replaces the one result of torch.compile by an observed one, if it is a function."""
        compiler = sys.modules.get("torch._dynamo.eval_frame")
        if compiler:
            for own in (self._hooks.observed(len), self._hooks.run):
                compiler.skip_code(own.__code__)
        if self._has_global_hook and isinstance(results[0], self._torch.nn.Module):
            self._end_search()
            self._observe_model(results[0])
        if function is None or not isinstance(results[0], FunctionType):
            return
        name = self._finder.session.settings.step_function
        if name and not (hasattr(function, "__code__") and has_name(function.__code__, name)):
            return
        candidate = self._new_candidate(getattr(function, "__qualname__", "a compiled function"),
                                        Kind.NAMED if name else Kind.CALL)

        def on_call(*args: Any) -> None:
            if self._has_global_hook:
                self._end_search()
            if name or candidate.runs or not (self._finder.chosen or self._is_inside_step(1)):
                self._ran(candidate)

        results[0] = self._hooks.observed(results[0], before=on_call)
