"""Watches what a PyTorch program may do once in each step: an optimizer, a model, a compiled function or a graph."""

from __future__ import annotations

import functools
import inspect
import os
import sys
import weakref
from types import CodeType, FunctionType
from typing import Any, Callable

from .monitoring import new_monitor
from .named_step import has_name
from .step_finder import RUNS_BETWEEN_LOOKS, Candidate, Kind, StepFinder
from .torch_profiler import TorchProfiler, is_capturing
from .user_code import running_frames

# Looking at each call of a module costs about a microsecond, which must not go on for a whole run.
_MOST_MODULE_CALLS = 50_000
# A compiled function runs inside a frame of this file. So does a compiled module, whose own `__call__` is there too.
_COMPILERS_FILE = os.path.join("_dynamo", "eval_frame.py")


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

        self._hooks.observe(torch, "compile", substitute=self._observed_if_function)
        if not finder.session.settings.step_function:
            self._hooks.observe(torch.optim.Optimizer, "__init__", after=self._on_new_optimizer)
            self._hooks.observe(torch.cuda.CUDAGraph, "replay", before=self._on_replay, is_method=True)
            # A program that updates its weights by hand has no optimizer, and perhaps no module.
            backward = self._new_candidate("backward")
            backward.weight = 1
            self._hooks.observe(torch.autograd, "backward", before=lambda *args: self._ran(backward))
            self._search_for_models()

    def _new_candidate(self, name: str, kind: Kind = Kind.CALL) -> Candidate:
        return Candidate(name, functools.partial(TorchProfiler, self._torch, self._finder.session.settings), kind)

    def _add(self, owner: Any, name: str, kind: Kind = Kind.CALL) -> Candidate:
        candidate = self._candidates[id(owner)] = self._new_candidate(name, kind)
        weakref.finalize(owner, self._candidates.__delitem__, id(owner))
        return candidate

    def _ran(self, candidate: Candidate) -> int:
        """Returns how many further runs need not be observed."""
        if self._torch.utils.data.get_worker_info() is not None:
            self._hooks.remove_all()
        # A profiler must not start inside a graph's capture, nor inside the backward pass.
        elif not is_capturing(self._torch) and self._torch._C._current_graph_task_id() == -1:
            return self._finder.ran(candidate)
        elif candidate.kind == Kind.OPTIMIZER:
            self._finder.forget_optimizers()
        return 0

    def _is_inside_step(self, module_call_count: int = 0) -> bool:
        """Says whether a module or a compiled function makes the observed call.

        `module_call_count` is 1 if the observed call is itself a module's and is under way.
        """
        codes = [frame.f_code for frame in running_frames()]
        module_call = self._torch.nn.Module._call_impl.__code__
        return (sum(code is module_call for code in codes) > module_call_count
                or any(code.co_filename.endswith(_COMPILERS_FILE) and code.co_name != "__call__" for code in codes))

    # Optimizers

    def _on_new_optimizer(self, optimizer: Any, *args: Any) -> None:
        self._finder.expect_optimizer()
        kind = type(optimizer)
        if kind not in self._observed_classes:
            self._observed_classes.add(kind)
            # A scheduler keeps the method that it finds, and a compiled one would be compiled again if it changed. So
            # the observed method stays for good.
            kind.step = self._hooks.observed(kind.step, after=self._on_optimizer_step, is_method=True)

    def _on_optimizer_step(self, optimizer: Any, *args: Any) -> int:
        # An optimizer may step another, or call the method of its base class. Only the outermost call counts.
        if any(frame.f_code.co_name == "wrapper" and frame.f_code.co_filename.endswith("optimizer.py")
               for frame in running_frames()):
            return 0
        candidate = self._candidates.get(id(optimizer))
        if not candidate:
            candidate = self._add(optimizer, f"{type(optimizer).__name__}.step", Kind.OPTIMIZER)
            # Of several optimizers, the last to take its first step closes the loop, as a GAN's generator does.
            candidate.weight = self._optimizer_count = self._optimizer_count + 1
        return self._ran(candidate)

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
        if id(module) not in self._candidates and not self._is_inside_step(module_call_count=1):
            # A frozen script holds its weights as constants.
            if any(True for _ in module.parameters()) or isinstance(module, self._torch.jit.ScriptModule):
                self._finder.count(self._observe_model(module))

    def _observe_model(self, model: Any) -> Candidate:
        kind = type(model)
        if not issubclass(kind, tuple(self._observed_classes)):
            self._observed_classes.add(kind)
            self._hooks.observe(kind, "__call__", before=self._on_call_of, is_method=True)
        return self._add(model, type(getattr(model, "_orig_mod", model)).__name__)

    def _on_call_of(self, model_or_graph: Any, *args: Any) -> int:
        if id(model_or_graph) in self._candidates:
            return self._ran(self._candidates[id(model_or_graph)])
        return self._calls_of_no_step()

    def _calls_of_no_step(self) -> int:
        return RUNS_BETWEEN_LOOKS if self._finder.chosen else 0

    # Graphs and compiled functions

    def _on_replay(self, graph: Any) -> int:
        if id(graph) not in self._candidates and not self._finder.chosen and not self._is_inside_step():
            self._add(graph, "CUDAGraph.replay")
        return self._on_call_of(graph)

    def _observed_if_function(self, compiled: Any) -> Any:
        """Returns what the program gets in place of a result of torch.compile, or None if it may have that itself."""
        compiler = sys.modules.get("torch._dynamo.eval_frame")
        if compiler:
            self._hooks.hide_from(compiler.skip_code)
        if self._has_global_hook and isinstance(compiled, self._torch.nn.Module):
            self._end_search()
            self._observe_model(compiled)
        if not isinstance(compiled, FunctionType) or not hasattr(compiled, "__wrapped__"):
            return None
        name, code = self._finder.session.settings.step_function, getattr(inspect.unwrap(compiled), "__code__", None)
        if name and not (code and has_name(code, name)):
            return None
        candidate = self._new_candidate(compiled.__qualname__, Kind.NAMED if name else Kind.CALL)

        def on_call(*args: Any) -> int:
            if self._has_global_hook:
                self._end_search()
            if name or candidate.runs or not (self._finder.chosen or self._is_inside_step()):
                return self._ran(candidate)
            return self._calls_of_no_step()

        return self._hooks.observed(compiled, before=on_call)
