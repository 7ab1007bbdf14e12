"""Follows the sample's model.py line by line."""

import collections
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .ops import Ops
from .runtime import Runtime
from .sources import constant
from .tensors import Node, Shape, Tensor
from .trace import Json

FILE = "model.py"
VOCABULARY, CONTEXT, WIDTH, HEADS, LAYERS = (
    constant(FILE, name) for name in ("VOCABULARY", "CONTEXT", "WIDTH", "HEADS", "LAYERS"))
LIBRARY_FRAMES = {
    "Embedding": "torch/nn/modules/sparse.py(191): forward",
    "LayerNorm": "torch/nn/modules/normalization.py(228): forward",
    "Linear": "torch/nn/modules/linear.py(130): forward",
}


@dataclass
class Module:
    kind: str
    number: int
    parameters: dict[str, Tensor] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.kind}_{self.number}"


class Gpt:
    def __init__(self, runtime: Runtime, ops: Ops) -> None:
        self._runtime = runtime
        self._python = runtime.python
        self._ops = ops
        self._counts: collections.Counter[str] = collections.Counter()
        # Holds the modules by their full names, of which the model's own is empty.
        self._modules: dict[str, Module] = {}
        self._future = runtime.empty((CONTEXT, CONTEXT), "bool")

        self._add("", "GPT", positions=(CONTEXT, WIDTH))
        self._add("embedding", "Embedding", weight=(VOCABULARY, WIDTH))
        self._add("blocks", "ModuleList")
        for layer in range(LAYERS):
            self._add_block(f"blocks.{layer}")
        self._add_norm("norm")
        self._add_linear("head", WIDTH, VOCABULARY)

    def parameters(self) -> list[Tensor]:
        return [tensor for module in self._modules.values() for tensor in module.parameters.values()]

    def stored_modules(self) -> Json:
        """Returns the members about modules that docs/stored-formats.md describes."""
        names = list(self._modules)
        modules = [[names.index(name.rpartition(".")[0]) if name else -1, name or module.kind,
                    "" if module.kind == "ModuleList" else module.label] for name, module in self._modules.items()]
        parameters = [[position, name, tensor.shape, True] for position, module in enumerate(self._modules.values())
                      for name, tensor in module.parameters.items()]
        return {"modules": modules, "parameters": parameters}

    def forward(self, tokens: Tensor) -> Tensor:
        with self._calling("") as parameters:
            self._python.line("self.embedding(")
            with self._calling("embedding") as table:
                x = self._ops.embedding(table["weight"], tokens)
            x = self._ops.add(x, parameters["positions"])
            for layer in range(LAYERS):
                self._python.line("for block")
                self._python.line("block(x")
                x = self._block(f"blocks.{layer}", x)
            self._python.line("self.head(")
            return self._linear("head", self._norm("norm", x))

    def _add(self, name: str, kind: str, **shapes: Shape) -> None:
        module = self._modules[name] = Module(kind, self._counts[kind])
        self._counts[kind] += 1
        for parameter, shape in shapes.items():
            module.parameters[parameter] = self._runtime.empty(shape)
            module.parameters[parameter].node = Node()

    def _add_linear(self, name: str, inputs: int, outputs: int) -> None:
        self._add(name, "Linear", weight=(outputs, inputs), bias=(outputs,))

    def _add_norm(self, name: str) -> None:
        self._add(name, "LayerNorm", weight=(WIDTH,), bias=(WIDTH,))

    def _add_block(self, name: str) -> None:
        self._add(name, "Block")
        self._add_norm(f"{name}.norm1")
        self._add(f"{name}.attention", "Attention")
        for part in ("query", "key", "value", "output"):
            self._add_linear(f"{name}.attention.{part}", WIDTH, WIDTH)
        self._add_norm(f"{name}.norm2")
        self._add(f"{name}.mlp", "FeedForward")
        self._add_linear(f"{name}.mlp.up", WIDTH, 4 * WIDTH)
        self._add_linear(f"{name}.mlp.down", 4 * WIDTH, WIDTH)

    @contextmanager
    def _calling(self, name: str) -> Iterator[dict[str, Tensor]]:
        """Runs the body as a module's forward method, and gives it the module's parameters."""
        module = self._modules[name]
        forward = (self._python.frame(LIBRARY_FRAMES[module.kind]) if module.kind in LIBRARY_FRAMES
                   else self._python.function(FILE, f"{module.kind}.forward"))
        with self._python.frame(f"nn.Module: {module.label}"), forward:
            yield module.parameters

    def _linear(self, name: str, x: Tensor) -> Tensor:
        with self._calling(name) as parameters:
            return self._ops.linear(x, **parameters)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        with self._calling(name) as parameters:
            return self._ops.layer_norm(x, **parameters)

    def _block(self, name: str, x: Tensor) -> Tensor:
        with self._calling(name):
            self._python.line("self.attention(")
            x = self._ops.add(x, self._attention(f"{name}.attention", self._norm(f"{name}.norm1", x)))
            self._python.line("self.mlp(")
            return self._ops.add(x, self._feed_forward(f"{name}.mlp", self._norm(f"{name}.norm2", x)))

    def _attention(self, name: str, x: Tensor) -> Tensor:
        with self._calling(name):
            q, k, v = (self._heads_of(name, part, x) for part in ("query", "key", "value"))
            self._python.line("q @ k")
            scores = self._ops.divide(self._ops.matmul(q, k.transposed()))
            scores = self._ops.masked_fill(scores, self._future)
            scores = self._ops.softmax(scores)
            mixed = self._ops.matmul(scores, v)
            self._python.line("self.output(")
            with self._python.function(FILE, "join_heads"):
                self._python.line("return")
                joined = self._ops.contiguous(mixed).viewed(*x.shape)
            return self._linear(f"{name}.output", joined)

    def _heads_of(self, attention: str, part: str, x: Tensor) -> Tensor:
        self._python.line(f"self.{part}(")
        projected = self._linear(f"{attention}.{part}", x)
        with self._python.function(FILE, "split_heads"):
            self._python.line("return")
            return self._ops.contiguous(projected.viewed(x.shape[0], HEADS, CONTEXT, WIDTH // HEADS))

    def _feed_forward(self, name: str, x: Tensor) -> Tensor:
        with self._calling(name):
            self._python.line("self.up(")
            hidden = self._ops.gelu(self._linear(f"{name}.up", x))
            return self._linear(f"{name}.down", hidden)
