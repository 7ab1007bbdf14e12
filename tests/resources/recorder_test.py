"""The recorder's schedule and its file, with a stand-in for the profiler. tests/frameworks uses real ones."""
import contextlib
import json
import os
import pathlib
import tempfile
import unittest
import warnings

import opscope
from opscope.recorder.profiler import Profiler
from opscope.recorder.session import Session
from opscope.recorder.settings import Settings
from opscope.recorder.stopwatch import Stopwatch


class SimulatedRun(Profiler):
    """Runs steps that take the given microseconds, and profiles them by noting their numbers."""

    def __init__(self, step_micros, rank=None):
        self.step_micros, self.own_rank, self.step, self.marked, self.is_on = step_micros, rank, 0, [], False

    def run(self, **settings):
        """Returns the messages, and what the recorder has added to the trace, if there is one."""
        messages = []
        with tempfile.TemporaryDirectory() as folder:
            session = Session(Settings(folder, **settings), lambda kind, text: messages.append(f"{kind} {text}"))
            for self.step in range(len(self.step_micros) + 1):
                session.hooks.run(session.begin_step, self.step, "a turn", lambda: self)
            session.hooks.run(session.end, "it ended")
            return messages, {path.name: json.loads(path.read_text()) for path in pathlib.Path(folder).iterdir()}

    def new_stopwatch(self):
        run = self

        class SimulatedStopwatch(Stopwatch):
            first = run.step

            def read_micros(self):
                return run.step_micros[self.first:run.step]

        return SimulatedStopwatch(lambda: None)

    def rank(self):
        return self.own_rank

    def prepare(self):
        self.is_on = True

    def start(self):
        pass

    def marker(self, step):
        self.marked.append(step)
        return contextlib.nullcontext()

    def stop(self):
        self.is_on = False

    def describe(self, lines):
        return {"versions": {}}

    def write(self, folder, recording):
        pathlib.Path(folder, "written").write_bytes(recording)
        return {".json": os.path.join(folder, "written")}


SLOW = 400_000


class Schedule(unittest.TestCase):
    def test_it_waits_until_the_steps_stop_getting_quicker(self):
        run = SimulatedRun([9 * SLOW, 3 * SLOW, 2 * SLOW] + [SLOW] * 50)
        messages, traces = run.run()
        self.assertEqual(run.marked, [11, 12, 13, 14, 15])
        self.assertEqual(traces["trace.json"]["unprofiled_micros"], [[SLOW] * 5] * 5)
        self.assertEqual(messages, ["began ", "saved steps 11 to 15, where a step is a turn", "ended "])

    def test_a_stall_that_recurs_is_steady(self):
        run = SimulatedRun([SLOW, SLOW, 9 * SLOW, SLOW, SLOW] * 10)
        run.run(steps=1)
        self.assertEqual(run.marked, [11])

    def test_skip_names_the_first_step_and_the_true_step_is_timed_afterwards(self):
        run = SimulatedRun([SLOW] * 9)
        traces = run.run(skip=0, steps=2)[1]
        self.assertEqual(run.marked, [0, 1])
        self.assertEqual(traces["trace.json"]["unprofiled_micros"], [[SLOW] * 5])

    def test_ranks_record_the_same_steps_whatever_their_times(self):
        for rank, times in enumerate(([SLOW] * 30, list(range(30 * SLOW, 0, -SLOW)))):
            run = SimulatedRun(times, rank)
            self.assertEqual(list(run.run(steps=2)[1]), [f"rank{rank}.json"])
            self.assertEqual(run.marked, [10, 11])

    def test_an_early_end_turns_the_profiler_off_and_says_so(self):
        run = SimulatedRun([SLOW] * 8)
        messages, traces = run.run(skip=6)
        self.assertEqual(traces["trace.json"]["unfinished_step"], 8)
        self.assertIn("note fewer steps were recorded than asked for, because it ended", messages)
        self.assertFalse(run.is_on)

    def test_a_full_disk_leaves_no_file_and_no_profiler(self):
        def fail(folder, recording):
            pathlib.Path(folder, "part").write_text("{")
            raise OSError(28, "No space left on device")

        run = SimulatedRun([SLOW] * 30)
        run.write = fail
        messages, traces = run.run()
        self.assertEqual(traces, {})
        self.assertRegex(messages[1], "^failed the trace could not be written to .*: No space left on device")
        self.assertFalse(run.is_on)


class Block(unittest.TestCase):
    def test_without_a_framework_the_loop_runs_and_a_warning_says_why(self):
        turns = 0
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
            with opscope.record(folder) as recording:
                for turns in range(20):
                    recording.step()
        self.assertEqual(turns, 19)
        self.assertIn("imported neither PyTorch nor JAX", str(caught[0].message))

    def test_an_earlier_recording_is_refused(self):
        with self.assertRaisesRegex(opscope.Error, "already holds a recording"):
            opscope.record(pathlib.Path(__file__).parents[1] / "data/walkthrough/before")


if __name__ == "__main__":
    unittest.main()
