"""Links forward ops to the nodes of their gradients, and runs those on the autograd thread."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from . import kernels
from .runtime import Runtime
from .tensors import Node, Tensor
from .trace import AUTOGRAD_THREAD, MAIN_THREAD, MICROSECOND

WAKING_NANOS = 40 * MICROSECOND


class Autograd:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._trace = runtime.trace
        self._sequence_number = 0
        self._tape: list[Node] = []

    @contextmanager
    def forward(self, op: str, inputs: Sequence[Tensor], node_name: str,
                backward: Callable[[Tensor], list[Tensor]]) -> Iterator[tuple[int, Node]]:
        """Runs the body in an op that has a gradient, and gives it the op's id and the node for its result.

        `backward` returns the gradients of the first inputs. The tensors that it refers to live until it has run.
        """
        self._sequence_number += 1
        node = Node(node_name, self._sequence_number, tuple(each.node for each in inputs), backward)
        self._tape.append(node)
        self._trace.add("s", "fwdbwd", "fwdbwd", id=node.sequence_number)
        with self._runtime.op(op, inputs, {"Sequence number": node.sequence_number, "Fwd thread id": 0}) as op_id:
            yield op_id, node

    def backward(self, loss: Tensor) -> None:
        assert loss.node
        fill = kernels.elementwise("FillFunctor<float>", loss.elements, loss.bytes)
        gradients = {loss.node: self._runtime.compute("aten::fill_", [loss], loss.shape, fill)}
        self._trace.spend(WAKING_NANOS)
        self._trace.thread = AUTOGRAD_THREAD
        while self._tape:
            node = self._tape.pop()
            self._evaluate(node, gradients)
            for parameter in node.inputs:
                if parameter and not parameter.backward:
                    with self._runtime.op(f"autograd::engine::evaluate_function: {parameter.name}"):
                        with self._runtime.op(parameter.name):
                            parameter.gradient = gradients.pop(parameter)
        self._trace.thread = MAIN_THREAD
        self._trace.spend(WAKING_NANOS)

    def _evaluate(self, node: Node, gradients: dict[Node, Tensor]) -> None:
        assert node.backward
        args = {"Sequence number": node.sequence_number, "Fwd thread id": 1}
        with self._runtime.op(f"autograd::engine::evaluate_function: {node.name}", args=args):
            self._trace.add("f", "fwdbwd", "fwdbwd", id=node.sequence_number, bp="e")
            with self._runtime.op(node.name, args=args):
                results = node.backward(gradients.pop(node))
            node.backward = None
            for source, result in zip(node.inputs, results):
                if source in gradients:
                    add = kernels.elementwise("CUDAFunctor_add<float>", result.elements, 3 * result.bytes)
                    self._runtime.update("aten::add_", [result, result], add)
                elif source:
                    gradients[source] = result
