"""Stands for PyTorch's caching allocator, and writes its events."""

import collections
import math
import weakref

from .gpu import DEVICE
from .trace import MICROSECOND, Trace

ALIGNMENT = 512
FIRST_ADDRESS = 0x7F00_0000_0000
CUDA_DEVICE_TYPE = 1


class Storage:
    """A block of the GPU's memory. As in PyTorch, it is freed when the last reference to it goes."""


class Allocator:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._allocated = 0
        self._reserved = 0
        self._free_addresses: dict[int, list[int]] = collections.defaultdict(list)

    def allocate(self, byte_count: int) -> Storage:
        size = ALIGNMENT * math.ceil(byte_count / ALIGNMENT)
        if not self._free_addresses[size]:
            self._free_addresses[size].append(FIRST_ADDRESS + self._reserved)
            self._reserved += size
        address = self._free_addresses[size].pop()
        self._report(address, size)
        storage = Storage()
        weakref.finalize(storage, self._free, address, size)
        return storage

    def _free(self, address: int, size: int) -> None:
        self._free_addresses[size].append(address)
        self._report(address, -size)

    def _report(self, address: int, change: int) -> None:
        self._allocated += change
        self._trace.add("i", "cpu_instant_event", "[memory]", s="t", args={
            "Device Type": CUDA_DEVICE_TYPE, "Device Id": DEVICE, "Bytes": change, "Addr": address,
            "Total Allocated": self._allocated, "Total Reserved": self._reserved})
        self._trace.now += MICROSECOND
