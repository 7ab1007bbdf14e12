"""Runs the recorder's code around calls of the program, in such a way that a fault never reaches the program.

The profiler sees the recorder's functions too. opscope knows some of them by name, so those names are part of the stored
format: it hides `_opscope_call`, and it hides `_opscope_work` with everything that this calls.
"""

from __future__ import annotations

import functools
import sys
import threading
from typing import Any, Callable

# An observer takes the arguments of the call that it observes.
Observer = Callable[..., None]


class Hooks:
    def __init__(self, on_fault: Callable[[Exception], None]) -> None:
        self.is_active = True
        # Says whether torch.compile is reading the code, and not running it. An observer must not run then.
        # Without PyTorch it is `bool`, which returns False and leaves no frame in the trace.
        self.is_compiling: Callable[[], bool] = bool
        self._on_fault = on_fault
        self._working = threading.Lock()
        self._removers: list[Callable[[], None]] = []

    def _opscope_work(self, action: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        """Runs `action`, unless the recorder is at work already, as it is when it makes an observed call itself."""
        if not self._working.acquire(blocking=False):
            return
        # Inside a compiled function, torch.compile would try to compile each of the recorder's frames.
        set_compiler = getattr(sys.modules.get("torch._C._dynamo.eval_frame"), "set_eval_frame", None)
        compiler = set_compiler(None) if set_compiler else None
        try:
            action(*args, **kwargs)
        except Exception as error:
            self._on_fault(error)
        finally:
            if set_compiler:
                set_compiler(compiler)
            self._working.release()

    run = _opscope_work

    def observed(self, function: Callable[..., Any], before: Observer | None = None,
                 after: Observer | None = None) -> Callable[..., Any]:
        """Returns a function that does what `function` does, and tells the observers until `remove_all` is called."""

        @functools.wraps(function)
        def _opscope_call(*args: Any, **kwargs: Any) -> Any:
            if self.is_compiling() or not self.is_active:
                return function(*args, **kwargs)
            if before:
                self.run(before, *args)
            result = function(*args, **kwargs)
            if after:
                self.run(after, *args)
            return result

        return _opscope_call

    def observe(self, owner: Any, name: str, before: Observer | None = None, after: Observer | None = None) -> None:
        """Observes a module's function or a class's method."""
        self.replace(owner, name, self.observed(getattr(owner, name), before, after))

    def replace(self, owner: Any, name: str, replacement: Any) -> None:
        """Sets an attribute until `remove_all` is called. If the program has set it again by then, its value stays."""
        was_inherited, original = name not in vars(owner), vars(owner).get(name)

        def restore() -> None:
            if vars(owner).get(name) is not replacement:
                return
            if was_inherited:
                delattr(owner, name)
            else:
                setattr(owner, name, original)

        setattr(owner, name, replacement)
        self.on_removal(restore)

    def on_removal(self, remove: Callable[[], None]) -> None:
        self._removers.append(remove)

    def remove_all(self) -> None:
        self.is_active = False
        while self._removers:
            self._removers.pop()()
