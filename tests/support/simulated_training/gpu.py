"""Runs kernels and copies in order on one stream, and writes the runtime calls that launch them."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager

from .kernels import MULTIPROCESSORS, Kernel
from .trace import MICROSECOND, SECOND, Json, Trace

DEVICE = 0
STREAM = 7
PROPERTIES = {
    "id": DEVICE, "name": "simulated H100 80GB HBM3", "totalGlobalMem": 81_000 * 2**20, "computeMajor": 9,
    "computeMinor": 0, "maxThreadsPerBlock": 1024, "maxThreadsPerMultiprocessor": 2048, "regsPerBlock": 65536,
    "regsPerMultiprocessor": 65536, "warpSize": 32, "sharedMemPerBlock": 48 * 1024,
    "sharedMemPerMultiprocessor": 228 * 1024, "numSms": MULTIPROCESSORS, "sharedMemPerBlockOptin": 227 * 1024,
}

CALL_NANOS = 3 * MICROSECOND
LAUNCH_DELAY_NANOS = 6 * MICROSECOND
GAP_NANOS = MICROSECOND
KERNEL_SPREAD = 0.01
COPY_START_UP_NANOS = 2 * MICROSECOND
COPY_BYTES_PER_SECOND = 12e9


def _occupancy_percent(kernel: Kernel) -> int:
    most_threads, registers = 2048, 65536
    resident_blocks = min(most_threads // kernel.threads, registers // (kernel.registers * kernel.threads),
                          math.prod(kernel.grid) / MULTIPROCESSORS)
    return round(100 * resident_blocks * kernel.threads / most_threads)


class Gpu:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._correlations = itertools.count(1)
        self._busy_until = 0

    def launch(self, kernel: Kernel, op_id: int) -> None:
        with self._call("cudaLaunchKernel", op_id) as ids:
            self._enqueue("kernel", kernel.name, kernel.nanos, {
                **ids, "registers per thread": kernel.registers, "shared memory": kernel.shared_bytes,
                "grid": kernel.grid, "block": [kernel.threads, 1, 1],
                "est. achieved occupancy %": _occupancy_percent(kernel)})

    def copy_and_wait(self, name: str, byte_count: int, op_id: int) -> None:
        with self._call("cudaMemcpyAsync", op_id) as ids:
            nanos = COPY_START_UP_NANOS + SECOND * byte_count / COPY_BYTES_PER_SECOND
            self._enqueue("gpu_memcpy", name, nanos, {**ids, "bytes": byte_count})
        with self._call("cudaStreamSynchronize", op_id):
            self._trace.now = max(self._trace.now, self._busy_until)

    @contextmanager
    def _call(self, name: str, op_id: int) -> Iterator[Json]:
        ids = {"External id": op_id, "correlation": next(self._correlations)}
        with self._trace.slice("cuda_runtime", name, ids):
            yield ids
            self._trace.spend(CALL_NANOS)

    def _enqueue(self, category: str, name: str, nanos: float, args: Json) -> None:
        start = max(self._trace.now + LAUNCH_DELAY_NANOS, self._busy_until + GAP_NANOS)
        duration = self._trace.jittered(nanos, KERNEL_SPREAD)
        self._busy_until = start + duration
        self._trace.add("X", category, name, pid=DEVICE, tid=STREAM, ts=start / MICROSECOND,
                        dur=duration / MICROSECOND, args={"device": DEVICE, "context": 1, "stream": STREAM, **args})
