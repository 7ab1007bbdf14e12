"""Prints what a small step of PyTorch or JAX takes, beside the same work done where the recorder does not look.

The two take turns, so their ratio hardly moves with the speed of the machine. Usage: recorded_program.py KIND
"""
import json
import sys
import time

WIDTH = 256


def pytorch(trains):
    import torch

    torch.set_num_threads(1)
    model = torch.nn.Sequential(*(torch.nn.Linear(WIDTH, WIDTH) for _ in range(4)))
    x = torch.ones(32, WIDTH)
    if not trains:
        return lambda: model(x), lambda: model.forward(x)
    optimizer = torch.optim.SGD(model.parameters(), 0.0)
    unobserved = optimizer.step
    while unobserved.__code__.co_name == "_opscope_call":
        unobserved = unobserved.__wrapped__.__get__(optimizer)

    def step(update):
        model.forward(x).sum().backward()
        update()

    return lambda: step(optimizer.step), lambda: step(unobserved)


def jitted():
    import jax

    x = jax.numpy.ones((WIDTH, WIDTH))
    step = jax.jit(lambda x: x @ x)
    unobserved = getattr(step, "_jitted", step)
    return lambda: step(x).block_until_ready(), lambda: unobserved(x).block_until_ready()


def median_seconds(calls, turns):
    times = [[] for _ in calls]
    for _ in range(turns):
        for call, own in zip(calls, times):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [sorted(own)[turns // 2] for own in times]


pair = jitted() if sys.argv[1] == "jax" else pytorch(sys.argv[1] == "training")
median_seconds(pair, 100)
observed, plain = median_seconds(pair, 3000)
print(json.dumps({"step_seconds": plain, "ratio": observed / plain}))
