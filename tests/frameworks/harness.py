"""Runs small programs with and without `opscope record`, on the Python that runs the tests.

The program opscope is the one that the environment variable OPSCOPE names.
"""

import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import textwrap
import unittest

OPSCOPE = os.environ["OPSCOPE"]
FOLLOWS_EVERY_LINE = sys.version_info >= (3, 12)

TORCH = """
import os, sys, time, torch
from torch import nn
torch.manual_seed(0)
torch.set_num_threads(1)
"""

TRAINING = TORCH + """
model = nn.Sequential(nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, 1))
optimizer = torch.optim.SGD(model.parameters(), 0.01)
x = torch.randn(8, 16)
def train_step():
    optimizer.zero_grad()
    loss = model(x).pow(2).mean()
    loss.backward()
    optimizer.step()
    return loss.item()
"""


def own_lines(errors):
    """Returns the lines that a program has written to standard error, without the times and ids in PyTorch's log."""
    # PyTorch prints the second when a profiler starts on a thread other than the one that has imported it.
    others = ("opscope: ", "ERROR: External init callback")
    return [re.sub(r"^W\d+ \S+ \d+", "", line) for line in errors.splitlines() if line and not line.startswith(others)]


class RecorderCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name).resolve()
        self.recording = self.folder / "recording"
        self.program = self.folder / "program.py"

    def write(self, *parts):
        self.program.write_text("".join(textwrap.dedent(part) for part in parts))

    def run_command(self, *words, **options):
        return subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=600,
                              cwd=self.folder, **options)

    def record(self, *options, launcher=(), status=0, **run_options):
        done = self.run_command(OPSCOPE, "record", f"--into={self.recording}", *options, "--", sys.executable,
                                *launcher, self.program, **run_options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def record_unharmed(self, *options, status=0):
        """Records the program, and checks that it prints and ends as it does by itself. Returns opscope's messages."""
        plain = self.run_command(sys.executable, self.program)
        self.assertEqual(plain.returncode, status, plain.stderr)
        done = self.record(*options, status=status)
        self.assertEqual(done.stdout, plain.stdout)
        # The diagnosis follows the last message but one, and an empty line.
        before_diagnosis = done.stderr.split("\nThe step ")[0]
        self.assertEqual(own_lines(before_diagnosis), own_lines(plain.stderr))
        return done.stderr

    def ask(self, command, *options):
        done = self.run_command(OPSCOPE, command, self.recording, *options, "-output", "json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def rows(self, view, *options):
        return self.ask(view, "-step", "steady", "-max_depth", "all", *options)["rows"]

    def runs_per_step(self, op_type):
        return next(row["run_count"] for row in self.rows("op") if row["name"] == op_type)

    def step_numbers(self):
        return [step["step"] for step in self.ask("advise")["steps"]]

    def line_of(self, marker):
        """Returns how the rows of the line with this text in it begin."""
        lines = self.program.read_text().splitlines()
        return f"program.py:{next(number for number, line in enumerate(lines, 1) if marker in line)}:"

    def heaviest_line(self):
        rows = self.rows("code", "-fold_library", "-select", "wall_micros")
        return max(rows[1:], key=lambda row: row["wall_micros"] or 0)["name"]

    def assert_recorder_is_hidden(self):
        own_files = [path.name + ":" for path in pathlib.Path(__file__).parents[2].glob("resources/python/**/*.py")
                     if path.name not in ("__init__.py", "profiler.py", "storage.py")]
        names = [row["name"] for row in self.rows("code")]
        self.assertEqual([name for name in names if name.startswith(tuple(own_files)) or "opscope_" in name], [])
