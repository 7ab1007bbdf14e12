"""Measures how often the gate of --fail_above is wrong, on simulated runs whose steps vary by chance."""
import concurrent.futures
import json
import os
import pathlib
import random
import subprocess

from tables import cells, table

TRIALS = 2000
STEP_MICROS = 10_000
VARIATION = 0.05
REGRESSION = 0.2


def write_run(path: pathlib.Path, rng: random.Random, steps: int, mean_micros: float) -> pathlib.Path:
    events = []
    start = 0.0
    for step in range(steps):
        micros = rng.gauss(mean_micros, mean_micros * VARIATION)
        for category, name in (("user_annotation", f"ProfilerStep#{step}"), ("cpu_op", "aten::mm")):
            events.append({"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "ts": start, "dur": micros})
        start += micros + 1
    path.write_text(json.dumps({"traceEvents": events}))
    return path


def statuses(program: pathlib.Path, folder: pathlib.Path, steps: int, trial: int) -> list[int]:
    """Returns the gate's status for an unchanged run and for a slower one, against one baseline."""
    rng = random.Random(f"{steps} {trial}")
    baseline = write_run(folder / f"before_{trial}.json", rng, steps, STEP_MICROS)
    result = []
    for mean_micros in (STEP_MICROS, STEP_MICROS * (1 + REGRESSION)):
        run = write_run(folder / f"now_{trial}.json", rng, steps, mean_micros)
        command = [str(program), "op", str(run), f"--baseline={baseline}", "--fail_above=5%", "-output", "none"]
        result.append(subprocess.run(command, capture_output=True, check=False).returncode)
    return result


def measure(program: pathlib.Path, folder: pathlib.Path) -> None:
    table("Steps on each side", "Unchanged code fails", "A 20% regression passes", "No verdict")
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        for steps in (3, 4, 5, 10, 20):
            trials = pool.map(lambda trial: statuses(program, folder, steps, trial), range(TRIALS))
            unchanged, slower = zip(*trials)
            shares = unchanged.count(3) / TRIALS, slower.count(0) / TRIALS, (unchanged + slower).count(1) / TRIALS / 2
            cells(str(steps), *(f"{share:.1%}" for share in shares))
