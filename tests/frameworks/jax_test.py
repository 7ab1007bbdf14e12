"""The recorder finds the steps of JAX programs, and leaves their jitted functions as they were."""

import gzip
import json
import unittest

from harness import FOLLOWS_EVERY_LINE, RecorderCase

JAX = """
import functools, time, jax, jax.numpy as jnp
weights, table = jnp.ones((256, 256)), jnp.ones((256, 4096))

@jax.jit
def next_seed(seed):
    return seed + 1

@functools.partial(jax.jit, static_argnames="rate")
def train_step(weights, table, rate):
    "Takes one step."
    scores = jnp.tanh(weights) @ table  # heaviest
    return weights - rate * scores[:, :256] / scores.max()
"""


class Jax(RecorderCase):
    def test_the_function_with_the_largest_inputs_is_the_step(self):
        self.write(JAX, """
            seed = jnp.zeros(())
            for step in range(40):
                for part in range(3 if step < 4 else 50):
                    seed = next_seed(seed)
                weights = train_step(weights, table, rate=0.1)
            print(float(weights.sum()), float(seed))
            """)
        self.assertIn("a step is each call of train_step", self.record_unharmed("--skip=10", "--steps=4"))
        self.assertEqual(self.step_numbers(), [10, 11, 12, 13])
        self.assertEqual(self.runs_per_step("dot_general"), 1)
        self.assertEqual(self.heaviest_line(),
                         self.line_of("# heaviest") + "train_step:scores = jnp.tanh(weights) @ table  # heaviest")
        self.assertGreater(self.ask("advise")["unprofiled_step_micros"], 0)
        self.assertIn("traceEvents", json.loads(gzip.decompress((self.recording / "trace.trace.json.gz").read_bytes())))
        self.assert_recorder_is_hidden()

    def test_a_line_of_the_loop_owns_its_time(self):
        if not FOLLOWS_EVERY_LINE:
            self.skipTest("JAX states no lines of calls")
        self.write(JAX, """
            for step in range(40):
                weights = train_step(weights, table, rate=0.1).block_until_ready()
                time.sleep(0.1)  # sleeps
            """)
        self.record("--stop", "--step_function=train_step")
        self.assertEqual(self.heaviest_line(), self.line_of("# sleeps") + "<module>:time.sleep(0.1)  # sleeps")

    def test_reading_a_result_waits_for_its_ops(self):
        self.write(JAX, """
            held = [jnp.ones(()) + number for number in range(3000)]
            for step in range(40):
                weights = train_step(weights, table, rate=0.1)
                float(weights[0, 0])
            """)
        self.record()
        self.assertTrue(self.heaviest_line().startswith(self.line_of("# heaviest")), self.heaviest_line())

    def test_a_jitted_function_keeps_its_ways(self):
        self.write(JAX, """
            import copy, inspect
            class Scaler:
                @functools.partial(jax.jit, static_argnums=0)
                def scale(self, x):
                    return 2 * x
            print(train_step.__name__, train_step.__doc__, inspect.signature(train_step), Scaler().scale(3))
            print(isinstance(train_step, type(jnp.tanh)), callable(train_step), copy.deepcopy(next_seed)(1))
            print(jax.grad(next_seed)(1.0), jax.vmap(next_seed)(jnp.ones(2)), jax.eval_shape(next_seed, 1.0))
            print(jax.make_jaxpr(next_seed)(1.0), jax.jit(next_seed)(2), jax.jit(static_argnums=0)(lambda n: n)(4))
            compiled = train_step.lower(weights, table, rate=0.1).compile()
            for step in range(40):
                weights = compiled(weights, table)
            print(float(weights.sum()))
            """)
        self.assertIn("compiled ahead of time", self.record_unharmed())

    def test_a_profiler_of_the_programs_own(self):
        self.write(JAX, """
            for step in range(8):
                weights = train_step(weights, table, rate=0.1)
            with jax.profiler.trace("own"):
                print(float(train_step(weights, table, rate=0.1).sum()))
            """)
        self.assertIn("because the program started a profiler of its own", self.record_unharmed("--skip=5"))
        self.assertEqual(self.step_numbers(), [5, 6])
        self.assertEqual(self.runs_per_step("dot_general"), 1)
        self.assertTrue(list(self.folder.glob("own/plugins/profile/*/*.xplane.pb")))


if __name__ == "__main__":
    unittest.main()
