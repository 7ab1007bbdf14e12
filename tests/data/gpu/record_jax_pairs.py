"""Records the training of an MLP with JAX on a GPU: op by op, with a new jit in every step, and with one jit.

Usage: record_jax_pairs.py OUT_DIR eager|rejit|jit

Writes OUT_DIR/jax_VARIANT.xplane.pb, and adds a line to OUT_DIR/times.tsv as record_pairs.py does.
"""
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import jax
import jax.numpy as jnp

WIDTH, LAYERS, BATCH = 2048, 3, 32768


def loss(weights, x):
    for weight in weights:
        scaled = x * jax.lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + 1e-5)
        x = x + jax.nn.gelu(scaled @ weight)
    return jnp.mean(x * x)


def update(weights, x):
    return [weight - 1e-3 * gradient for weight, gradient in zip(weights, jax.grad(loss)(weights, x))]


def update_with_new_jit(weights, x):
    return jax.jit(lambda *arguments: update(*arguments))(weights, x)


def main(folder, variant):
    step = {"eager": update, "rejit": update_with_new_jit, "jit": jax.jit(update)}[variant]
    first, *keys = jax.random.split(jax.random.key(1), LAYERS + 1)
    x = jax.random.normal(first, (BATCH, WIDTH), jnp.bfloat16)
    weights = [0.02 * jax.random.normal(key, (WIDTH, WIDTH), jnp.bfloat16) for key in keys]

    times = []
    for _ in range(7 if variant == "rejit" else 32):
        start = time.perf_counter()
        weights = jax.block_until_ready(step(weights, x))
        times.append((time.perf_counter() - start) * 1000)
    times = times[2:]
    low, median, high = statistics.quantiles(times, method="inclusive")
    Path(folder).mkdir(parents=True, exist_ok=True)
    with open(Path(folder, "times.tsv"), "a") as file:
        figures = (median, high - low, min(times), max(times))
        print(f"jax_{variant}", *(f"{ms:.3f}" for ms in figures), sep="\t", file=file)

    with tempfile.TemporaryDirectory() as logs:
        with jax.profiler.trace(logs):
            for number in range(3):
                with jax.profiler.StepTraceAnnotation("train", step_num=number):
                    weights = jax.block_until_ready(step(weights, x))
        shutil.copy(next(Path(logs).rglob("*.xplane.pb")), Path(folder, f"jax_{variant}.xplane.pb"))


if __name__ == "__main__":
    main(*sys.argv[1:])
