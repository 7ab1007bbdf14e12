"""Runs the recorder's code around calls of the program, in such a way that a fault never reaches the program.

The profiler sees the recorder's functions too. opscope knows some of them by name, so those names are part of the
stored format: it hides `_opscope_call`, and it hides `_opscope_work` with everything that this calls.
"""

from __future__ import annotations

import functools
import sys
import threading
import traceback
import types
from typing import Any, Callable, NamedTuple, Optional


class Observers(NamedTuple):
    # The first two take the positional arguments of the call that they observe. Observing takes some microseconds, so
    # they may return how many further calls are to pass unobserved.
    before: Optional[Callable[..., Optional[int]]] = None
    after: Optional[Callable[..., Optional[int]]] = None
    # This takes the call's result. If it returns anything but None, the program gets that in its place.
    substitute: Optional[Callable[[Any], Any]] = None
    # Says whether the calls that pass are counted for each instance by itself.
    is_method: bool = False


def is_interruption(error: BaseException) -> bool:
    """Says whether the error is the program's own, and has only come up in the recorder's code.

    A signal's handler runs inside whatever code it interrupts. It is known by having that frame as an argument.
    """
    if not isinstance(error, Exception):
        return True
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for value in frame.f_locals.values() if frame.f_back else ():
            if any(each is frame.f_back for each in (value if type(value) is tuple else (value,))):
                return True
    return False


class Hooks:
    def __init__(self, on_fault: Callable[[BaseException], None]) -> None:
        self.is_active = True
        # Says whether torch.compile is reading the code, and not running it. An observer must not run then.
        # Without PyTorch it is `bool`, which returns False and leaves no frame in the trace.
        self.is_compiling: Callable[[], bool] = bool
        self._on_fault = on_fault
        self._working = threading.Lock()
        self._observers: list[Observers] = []
        self._removers: list[Callable[[], None]] = []

    def __reduce__(self) -> Any:
        """An observed function may be pickled whole, as Ray and Dask do. Its copy observes nothing."""
        return types.SimpleNamespace, (), {"is_active": False, "is_compiling": bool}

    def _opscope_work(self, action: Callable[..., Any], *args: Any) -> Any:
        """Runs `action`, unless the recorder is at work already, as it is when it makes an observed call itself."""
        if not self._working.acquire(blocking=False):
            return None
        # Inside a compiled function, torch.compile would try to compile each of the recorder's frames.
        set_compiler = getattr(sys.modules.get("torch._C._dynamo.eval_frame"), "set_eval_frame", None)
        compiler = set_compiler(None) if set_compiler else None
        try:
            return action(*args)
        except BaseException as error:
            if self.is_active:
                self._on_fault(error)
            if is_interruption(error):
                raise
            return None
        finally:
            if set_compiler:
                set_compiler(compiler)
            self._working.release()

    run = _opscope_work

    def observed(self, function: Callable[..., Any], **observers: Any) -> Callable[..., Any]:
        """Returns a function that does what `function` does, and tells the `Observers` until `remove_all` is called."""
        position = len(self._observers)
        self._observers.append(Observers(**observers))
        is_method = self._observers[position].is_method
        calls_to_pass: dict[int, int] = {}

        @functools.wraps(function)
        def _opscope_call(*args: Any, **kwargs: Any) -> Any:
            if not self.is_active or self.is_compiling():
                return function(*args, **kwargs)
            instance = id(args[0]) if is_method and args else 0
            if instance in calls_to_pass and calls_to_pass[instance]:
                calls_to_pass[instance] -= 1
                return function(*args, **kwargs)
            before, after, substitute, _ = self._observers[position]
            if before:
                calls_to_pass[instance] = self.run(before, *args)
            result = function(*args, **kwargs)
            if after:
                calls_to_pass[instance] = self.run(after, *args)
            other = self.run(substitute, result) if substitute else None
            return result if other is None else other

        return _opscope_call

    def observe(self, owner: Any, name: str, **observers: Any) -> None:
        """Observes a module's function or a class's method, until `remove_all` is called."""

        # The program may patch the base class meanwhile, as torch.fx does, so an inherited method is looked up anew.
        def _opscope_call(*args: Any, **kwargs: Any) -> Any:
            return getattr(super(owner, args[0]), name)(*args[1:], **kwargs)

        is_inherited = name not in vars(owner)
        original = functools.wraps(getattr(owner, name))(_opscope_call) if is_inherited else vars(owner)[name]
        replacement = self.observed(original, **observers)

        def restore() -> None:
            # If the program has set the attribute again, its value stays.
            if vars(owner).get(name) is not replacement:
                return
            if is_inherited:
                delattr(owner, name)
            else:
                setattr(owner, name, original)

        setattr(owner, name, replacement)
        self.on_removal(restore)

    def hide_from(self, skip_code: Callable[[types.CodeType], None]) -> None:
        """Hands the code that runs between the program's own frames to a compiler, which must leave it alone."""
        skip_code(self.run.__code__)
        for method in (self.observed, self.observe):
            for constant in method.__code__.co_consts:
                if isinstance(constant, types.CodeType):
                    skip_code(constant)

    def on_removal(self, remove: Callable[[], None]) -> None:
        self._removers.append(remove)

    def remove_all(self) -> None:
        self.is_active = False
        while self._removers:
            self._removers.pop()()
