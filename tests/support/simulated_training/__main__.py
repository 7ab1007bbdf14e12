"""Simulates the steps as `opscope record` would see them, and writes the sample's trace."""

import gzip
import json

from . import gpu
from .runtime import Runtime
from .sources import FOLDER, MODULE, places_of
from .trace import AUTOGRAD_THREAD, MAIN_THREAD, MICROSECOND, PROCESS, Json
from .training import FILE, Training

TRACE_NAME = "simulated-h100.pt.trace.json"
STEP_NUMBERS = range(10, 16)
# This is the first moment of 2026.
BASE_NANOS = 1_767_225_600 * 10**9
RECORDERS_FRAME = "/usr/lib/python3/dist-packages/opscope/recorder/hooks.py(54): _opscope_work"


def run_steps(runtime: Runtime, training: Training) -> None:
    python = runtime.python
    with python.function(FILE, MODULE):
        python.line("main()")
        with python.function(FILE, "main"):
            for number in STEP_NUMBERS:
                python.line("train_step(")
                with python.frame(RECORDERS_FRAME):
                    runtime.trace.spend(30 * MICROSECOND)
                with runtime.annotation(f"ProfilerStep#{number}"):
                    training.step()
                    python.line("print(", 25 * MICROSECOND)
                    python.line("for step")


def names_of_lanes() -> list[Json]:
    rows = [("process_name", PROCESS, 0, {"name": "python"}),
            ("process_labels", PROCESS, 0, {"labels": "CPU"}),
            ("process_name", gpu.DEVICE, 0, {"name": "python"}),
            ("process_labels", gpu.DEVICE, 0, {"labels": f"GPU {gpu.DEVICE}"}),
            ("thread_name", PROCESS, MAIN_THREAD, {"name": f"thread {MAIN_THREAD} (python)"}),
            ("thread_name", PROCESS, AUTOGRAD_THREAD, {"name": f"thread {AUTOGRAD_THREAD} (pt_autograd_0)"}),
            ("thread_name", gpu.DEVICE, gpu.STREAM, {"name": f"stream {gpu.STREAM}"})]
    return [{"ph": "M", "name": name, "pid": pid, "tid": tid, "args": args} for name, pid, tid, args in rows]


def simulate() -> Json:
    runtime = Runtime()
    training = Training(runtime)
    # A step before the recording fills the allocator's cache.
    training.step()
    runtime.trace.events.clear()
    runtime.python.forget_lines()

    run_steps(runtime, training)
    running = [places_of(FILE, function)[0] for function in (MODULE, "main")]
    return {
        "schemaVersion": 1, "deviceProperties": [gpu.PROPERTIES], "record_shapes": 1, "with_stack": 1,
        "profile_memory": 1, "displayTimeUnit": "ms", "baseTimeNanoseconds": BASE_NANOS,
        # Events of one kind stand together, as Kineto writes them.
        "traceEvents": names_of_lanes() + sorted(runtime.trace.events, key=lambda event: str(event["cat"])),
        "traceName": TRACE_NAME,
        "opscopeRecording": {
            "version": 1, "host": "simulated", "step": "each call of train_step",
            "versions": {"PyTorch": "2.10.0", "CUDA": "12.8", "Python": "3.12.3"},
            **training.model.stored_modules(), **runtime.python.stored_lines(BASE_NANOS, running)},
    }


def main() -> None:
    text = json.dumps(simulate(), separators=(",", ":"))
    (FOLDER / f"{TRACE_NAME}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
