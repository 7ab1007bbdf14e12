"""Gives the names, launch sizes and times of the kernels that PyTorch and cuBLAS would run on an H100."""

import math
from typing import NamedTuple

from .trace import MICROSECOND, SECOND

MULTIPROCESSORS = 132
PEAK_FP32_FLOPS = 67e12
PEAK_BYTES_PER_SECOND = 3350e9
# Large kernels reach about these shares of the peaks.
SHARE_OF_FLOPS = 0.78
SHARE_OF_BANDWIDTH = 0.86
START_UP_NANOS = 2 * MICROSECOND


class Kernel(NamedTuple):
    name: str
    nanos: float
    grid: tuple[int, int, int]
    threads: int
    registers: int = 32
    shared_bytes: int = 0


def _nanos_to_move(byte_count: float, share: float = SHARE_OF_BANDWIDTH) -> float:
    return START_UP_NANOS + SECOND * byte_count / (share * PEAK_BYTES_PER_SECOND)


def gemm(layout: str, batch: int, m: int, k: int, n: int) -> Kernel:
    """Returns a product in plain fp32. It loses time on a short inner axis, and on a last wave that is not full."""
    wide, narrow = 128, 64
    has_enough_wide_tiles = n >= wide and batch * m * n >= MULTIPROCESSORS * wide * wide
    rows, columns = wide, wide if has_enough_wide_tiles else narrow
    # Filling and draining a tile's pipeline costs as much as this many steps along the inner axis.
    pipeline_steps = 24
    grid = (math.ceil(m / rows), math.ceil(n / columns), batch)
    waves = math.prod(grid) / MULTIPROCESSORS
    share = SHARE_OF_FLOPS * k / (k + pipeline_steps) * waves / math.ceil(waves)
    computing = START_UP_NANOS + SECOND * 2 * batch * m * k * n / (share * PEAK_FP32_FLOPS)
    moving = _nanos_to_move(4 * batch * (m * k + k * n + m * n))
    name = (f"sm80_xmma_gemm_f32f32_f32f32_f32_{layout}_n_tilesize{rows}x{columns}x8_stage3_warpsize2x2x1_ffma"
            "_aligna4_alignc4_execute_kernel__5x_cublas")
    return Kernel(name, max(computing, moving), grid, threads=128, registers=216, shared_bytes=25344)


def elementwise(functor: str, elements: int, byte_count: int) -> Kernel:
    elements_per_block = 1024
    name = f"void at::native::vectorized_elementwise_kernel<4, at::native::{functor}>(int, at::native::{functor})"
    return Kernel(name, _nanos_to_move(byte_count), (math.ceil(elements / elements_per_block), 1, 1), threads=128)


def strided(functor: str, elements: int, byte_count: int) -> Kernel:
    """Returns an elementwise kernel that has to work out each address, and so is slower."""
    elements_per_block = 256
    share_of_bandwidth = 0.68
    name = f"void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<at::native::{functor}> >"
    grid = (math.ceil(elements / elements_per_block), 1, 1)
    return Kernel(name, _nanos_to_move(byte_count, share_of_bandwidth), grid, threads=128, registers=18)


def streaming(name: str, blocks: int, byte_count: int) -> Kernel:
    """Returns any other kernel that is bound by memory, such as a reduction."""
    share_of_bandwidth = 0.8
    return Kernel(f"void at::native::{name}", _nanos_to_move(byte_count, share_of_bandwidth), (blocks, 1, 1),
                  threads=256, registers=40)
