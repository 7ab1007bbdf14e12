"""Records PyTorch programs on a GPU before and after one fix, so that a predicted saving can be held to a real one.

Usage: record_pairs.py OUT_DIR [PROGRAM ...]   (all of programs.py if none is named)

Each variant is warmed up, timed without the profiler, and then recorded with stacks and shapes as
PROGRAM_VARIANT.json. A variant that a later one improves on is also recorded without them, as
PROGRAM_VARIANT_plain.json. Every step, timed or recorded, ends by waiting for the GPU.

A line is added to OUT_DIR/times.tsv for each variant: its name, then the median, the interquartile range, the least
and the greatest of its step times in milliseconds.
"""
import multiprocessing
import os
import statistics
import sys
import time

import torch
from torch.profiler import ProfilerActivity, profile, schedule

os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # Or an import may start CUDA, which does not survive a fork.

from programs import PROGRAMS  # noqa: E402

ACTIVITIES = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
TIMEOUT_SECONDS = 150


def run(step, count=1):
    for _ in range(count):
        step()
        torch.cuda.synchronize()


def measure(step, folder, name, samples=9, steps=4):
    """A sample is the mean of several steps, since a loader's workers deliver in bursts."""
    times = []
    for _ in range(samples):
        start = time.perf_counter()
        run(step, steps)
        times.append((time.perf_counter() - start) * 1000 / steps)
    low, median, high = statistics.quantiles(times, method="inclusive")
    with open(os.path.join(folder, "times.tsv"), "a") as file:
        print(name, *(f"{ms:.3f}" for ms in (median, high - low, min(times), max(times))), sep="\t", file=file)


def record_steps(step, path, warmup=2, active=3, **options):
    plan = schedule(wait=0, warmup=warmup, active=active, repeat=1)
    with profile(activities=ACTIVITIES, schedule=plan, **options) as profiler:
        for _ in range(warmup + active):
            run(step)
            profiler.step()
    profiler.export_chrome_trace(path)


def record_one_call(step, path, **options):
    with profile(activities=ACTIVITIES, **options):  # Keeps the profiler's own start out of the recording.
        run(step)
    with profile(activities=ACTIVITIES, **options) as profiler:
        run(step)
    profiler.export_chrome_trace(path)


def record_cold_start(build, path, **options):
    with profile(activities=ACTIVITIES, **options) as profiler:
        step = build()
        run(step, 10)
    profiler.export_chrome_trace(path)
    return step


def record(folder, program, variant):
    torch.manual_seed(1)
    build, variants = PROGRAMS[program]
    name = f"{program}_{variant}"
    rich, plain = (os.path.join(folder, name + suffix) for suffix in (".json", "_plain.json"))
    is_before = variant != variants[-1]

    if program == "cold":  # Can be timed only after it was recorded.
        step = record_cold_start(build, rich, with_stack=variant == "start", record_shapes=variant == "start")
        measure(step, folder, name)
        return

    step = build(variant)
    if name == "shapes_static":  # Compiles in every step, which takes seconds and has millions of Python calls.
        run(step, 2)
        measure(step, folder, name, samples=5, steps=1)
        record_steps(step, plain, warmup=1, active=2)
        record_steps(step, rich, warmup=1, active=2, record_shapes=True)
        return

    run(step, 8)
    measure(step, folder, name)
    recorder = record_one_call if program == "generate" else record_steps
    options = {"active": 2} if program == "shapes" else {}
    if is_before:
        recorder(step, plain, **options)
    recorder(step, rich, with_stack=True, record_shapes=True, **options)


def main(folder, *programs):
    """Gives each variant a process, so that none inherits the settings, caches or profiler hooks of another."""
    os.makedirs(folder, exist_ok=True)
    failed = []
    for program in programs or PROGRAMS:
        for variant in PROGRAMS[program][1]:
            start = time.perf_counter()
            child = multiprocessing.get_context("fork").Process(target=record, args=(folder, program, variant))
            child.start()
            child.join(TIMEOUT_SECONDS)
            child.kill()
            child.join()
            print(f"{program}_{variant}: exit {child.exitcode} after {time.perf_counter() - start:.0f} s", flush=True)
            if child.exitcode:
                failed.append(f"{program}_{variant}")
    if failed:
        sys.exit("Failed: " + " ".join(failed))


if __name__ == "__main__":
    main(*sys.argv[1:])
