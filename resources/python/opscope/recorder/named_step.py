"""Makes each call of the function that the user has named a step."""

from __future__ import annotations

import gc
import os
import sys
from types import CodeType, FrameType, FunctionType
from typing import Any, Callable

from .monitoring import new_monitor
from .profiler import Profiler
from .step_finder import Candidate, Kind, StepFinder
from .user_code import is_users_file


def has_name(code: CodeType, name: str) -> bool:
    """Says whether `name` is the function's, as `step`, `Trainer.step`, `train.step` or `train.py:step` may be."""
    file, _, function = name.rpartition(":")
    if code.co_name != function.rpartition(".")[2]:
        return False
    if file and not (os.sep + code.co_filename).endswith(os.sep + os.path.normpath(file)):
        return False
    if "." not in function:
        # Libraries have many functions with names such as `step`, so one of theirs needs its file or its class.
        return bool(file) or is_users_file(code.co_filename)
    # Before Python 3.11, code does not know its class.
    qualified = getattr(code, "co_qualname", function).replace(".<locals>", "")
    module = os.path.splitext(code.co_filename)[0].replace(os.sep, ".")
    return f".{module}.{qualified}".endswith("." + function)


def _forwarding_code(like: CodeType, target: Callable[..., Any]) -> CodeType:
    """Returns code that calls `target`. It can replace `like` in a function, since it has as many free variables."""
    cells = ", ".join(f"cell{number}" for number in range(len(like.co_freevars)))
    source = (f"def outer({cells}):\n"
              "    def _opscope_call(*args, **kwargs):\n"
              f"        {'nonlocal ' + cells if cells else 'pass'}\n"
              "        target = 'target'\n"
              "        return target(*args, **kwargs)\n"
              "    return _opscope_call\n")
    names: dict[str, Any] = {}
    exec(compile(source, "<opscope>", "exec"), names)
    code: CodeType = names["outer"](*like.co_freevars).__code__
    return code.replace(co_consts=tuple(target if value == "target" else value for value in code.co_consts))


class NamedStep:
    """Waits for the function's first call, and then swaps its code, which reaches every reference to the function."""

    def __init__(self, finder: StepFinder, new_profiler: Callable[[], Profiler]) -> None:
        self._finder = finder
        self._hooks = finder.session.hooks
        self._name = finder.session.settings.step_function
        self._candidate = Candidate(self._name, new_profiler, Kind.NAMED)
        self._monitor = new_monitor()
        self._hooks.on_removal(self._end_search)
        finder.on_choice.append(self._end_search)
        if self._monitor:
            self._monitor.on("PY_START", self._on_start)
            self._monitor.listen_everywhere("PY_START")
        elif sys.getprofile() is None:
            sys.setprofile(self._on_profile_event)

    def _on_start(self, code: CodeType, offset: int) -> object:
        if has_name(code, self._name):
            self._hooks.run(self._intercept, code)
        return self._monitor.disable if self._monitor else None

    def _on_profile_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            self._on_start(frame.f_code, 0)

    def _end_search(self) -> None:
        if self._monitor:
            self._monitor.close()
        elif sys.getprofile() == self._on_profile_event:
            sys.setprofile(None)

    def _intercept(self, code: CodeType) -> None:
        self._end_search()
        self._finder.count(self._candidate)
        for function in gc.get_referrers(code):
            if isinstance(function, FunctionType):
                self._swap_code(function)

    def _swap_code(self, function: FunctionType) -> None:
        code = function.__code__
        twin = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, function.__closure__)
        twin.__kwdefaults__ = function.__kwdefaults__
        observed = self._hooks.observed(twin, before=lambda *args: self._finder.ran(self._candidate))
        function.__code__ = _forwarding_code(code, observed)
        self._hooks.on_removal(lambda: setattr(function, "__code__", code))
