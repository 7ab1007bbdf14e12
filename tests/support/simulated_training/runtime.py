"""Stands for PyTorch's dispatcher, which writes an op's slice, allocates its result and launches its kernel."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .gpu import Gpu
from .interpreter import Interpreter
from .kernels import Kernel
from .memory import Allocator
from .tensors import Shape, Tensor
from .trace import MICROSECOND, Json, Trace

DISPATCH_NANOS = 4 * MICROSECOND


class Runtime:
    def __init__(self) -> None:
        self.trace = Trace()
        self.python = Interpreter(self.trace)
        self.gpu = Gpu(self.trace)
        self._allocator = Allocator(self.trace)
        self._op_ids = itertools.count(1)

    def empty(self, shape: Shape, type: str = "float") -> Tensor:
        tensor = Tensor(shape, type)
        tensor.storage = self._allocator.allocate(tensor.bytes)
        return tensor

    @contextmanager
    def op(self, name: str, inputs: Sequence[Tensor] = (), args: Json | None = None) -> Iterator[int]:
        """Runs the body in an op, and gives it the op's id."""
        op_id = next(self._op_ids)
        shapes = {"Input type": [each.type for each in inputs], "Input Dims": [each.shape for each in inputs]}
        with self.trace.slice("cpu_op", name, {"External id": op_id, **(args or {}), **(shapes if inputs else {})}):
            self.trace.now += DISPATCH_NANOS
            yield op_id

    @contextmanager
    def annotation(self, name: str) -> Iterator[None]:
        with self.trace.slice("user_annotation", name, {"External id": next(self._op_ids)}):
            yield

    def compute(self, name: str, inputs: Sequence[Tensor], shape: Shape, kernel: Kernel) -> Tensor:
        """Runs an op of one kernel, and returns its new result."""
        with self.op(name, inputs) as op_id:
            result = self.empty(shape)
            self.gpu.launch(kernel, op_id)
        return result

    def update(self, name: str, inputs: Sequence[Tensor], kernel: Kernel) -> None:
        """Runs an op of one kernel that works in place."""
        with self.op(name, inputs) as op_id:
            self.gpu.launch(kernel, op_id)
