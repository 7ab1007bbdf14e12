"""Defines tensors, which have sizes but no values, and the nodes of their backward graph."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from .memory import Storage

Shape = tuple[int, ...]
BYTES_OF_TYPE = {"float": 4, "long int": 8, "bool": 1}


@dataclass(eq=False)
class Node:
    """A step of the backward pass. One without `backward` stands for a parameter, and keeps its gradient."""

    name: str = "torch::autograd::AccumulateGrad"
    sequence_number: int = 0
    inputs: tuple[Node | None, ...] = ()
    backward: Callable[[Tensor], list[Tensor]] | None = None
    gradient: Tensor | None = None


@dataclass
class Tensor:
    shape: Shape
    type: str = "float"
    storage: Storage | None = None
    node: Node | None = None

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.elements * BYTES_OF_TYPE[self.type]

    @property
    def rows(self) -> int:
        return math.prod(self.shape[:-1])

    def viewed(self, *shape: int) -> Tensor:
        return replace(self, shape=shape)

    def transposed(self) -> Tensor:
        return self.viewed(*self.shape[:-2], self.shape[-1], self.shape[-2])

    def detached(self) -> Tensor:
        return replace(self, node=None)
