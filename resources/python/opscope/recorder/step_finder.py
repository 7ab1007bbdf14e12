"""Chooses which of the things that a program repeats is its step."""

from __future__ import annotations

import collections
import dataclasses
import enum
from typing import Callable

from .profiler import Profiler
from .session import Session
from .user_code import is_users_file, running_frames

_RUNS_OF_LOOP = 3
# A program that has made an optimizer may first evaluate its model for a long time, or accumulate gradients.
_RUNS_OF_LONG_LOOP = 1000
# A step is over for good once something else of its kind has run this often without it.
_RUNS_SINCE_LAST_STEP = 32
# What is not the step is looked at only now and then, since the looks would count in the true step.
RUNS_BETWEEN_LOOKS = 15


class Kind(enum.IntEnum):
    """Of two candidates, the one of the later kind is the step."""

    CALL = 0
    OPTIMIZER = 1
    NAMED = 2


@dataclasses.dataclass(eq=False)
class Candidate:
    """Something that the program may do once in each step. A step begins at a call, and ends with an optimizer."""

    name: str
    new_profiler: Callable[[], Profiler]
    kind: Kind = Kind.CALL
    # Of two candidates of one kind, the one with more weight is the step.
    weight: int = 0
    runs: int = 0
    # Holds the places from which the first runs were called.
    callers: list[int] = dataclasses.field(default_factory=list)

    def is_called_from_several_places(self) -> bool:
        """Says whether the calls take turns, as those of one model on both halves of a pair do."""
        return len(self.callers) == _RUNS_OF_LOOP and self.callers[0] == self.callers[2] != self.callers[1]


def _caller() -> int:
    """Returns a number that stands for the lines of the user's code which are running."""
    return hash(tuple((id(frame.f_code), frame.f_lineno) for frame in running_frames()
                      if is_users_file(frame.f_code.co_filename)))


class StepFinder:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.chosen: Candidate | None = None
        self.has_seen_any = False
        # These are called whenever a step has been chosen, so that a costly search can end.
        self.on_choice: list[Callable[[], None]] = []
        self._awaits_optimizer = False
        self._runs_since_step: collections.Counter[Candidate] = collections.Counter()
        self._step = 0

    def expect_optimizer(self) -> None:
        """Notes that the program has made an optimizer, and so is going to train."""
        if self.chosen and self.chosen.kind == Kind.CALL and not self.session.has_begun:
            self.chosen = None
            self.session.start_over()
        if not self.chosen and not self._awaits_optimizer:
            self._awaits_optimizer = True
            self.session.tell("seen", "an optimizer")

    def forget_optimizers(self) -> None:
        """Notes that an optimizer steps where no step can end, such as in a graph or in the backward pass."""
        self._awaits_optimizer = False
        if self.chosen and self.chosen.kind == Kind.OPTIMIZER and not self.session.has_begun:
            self.chosen = None
            self.session.start_over()

    def count(self, candidate: Candidate) -> None:
        """Counts a run at which no step can begin, as it is seen from a place where a profiler must not start."""
        self.has_seen_any = True
        candidate.runs += 1
        if candidate.kind == Kind.CALL and candidate.runs <= _RUNS_OF_LOOP:
            candidate.callers.append(_caller())
            if candidate.runs == 1:
                self.session.tell("seen", f"a call of {candidate.name}")

    def ran(self, candidate: Candidate) -> int:
        """Notes a run. Returns how many further runs of the candidate need not be noted, and counts those already."""
        self.count(candidate)
        takes_turns = candidate.is_called_from_several_places()
        if takes_turns and _caller() != candidate.callers[0]:
            return 0
        if candidate is self.chosen:
            self._step += 1
            self._runs_since_step.clear()
        elif not self._choose_if_better(candidate):
            passing = RUNS_BETWEEN_LOOKS if self.chosen and candidate.runs >= _RUNS_OF_LOOP else 0
            self._runs_since_step[candidate] += 1 + passing
            return passing
        self.session.begin_step(self._step, f"each call of {candidate.name}", candidate.new_profiler)
        passing = 0 if takes_turns else self.session.steps_to_pass
        self._step += passing
        return passing

    def _is_better(self, candidate: Candidate) -> bool:
        if self.session.settings.step_function:
            return candidate.kind == Kind.NAMED and not self.chosen
        needed_runs = _RUNS_OF_LONG_LOOP if self._awaits_optimizer else _RUNS_OF_LOOP
        if candidate.kind == Kind.CALL and candidate.runs < needed_runs:
            return False
        if not self.chosen or (candidate.kind, candidate.weight) > (self.chosen.kind, self.chosen.weight):
            return True
        if candidate.kind < self.chosen.kind or self.session.steps_to_pass:
            return False
        # A lighter one may well run for each sample of a batch.
        patience = _RUNS_SINCE_LAST_STEP if candidate.weight == self.chosen.weight else _RUNS_OF_LONG_LOOP
        return self._runs_since_step[candidate] >= patience

    def _choose_if_better(self, candidate: Candidate) -> bool:
        if self.session.has_begun or not self._is_better(candidate):
            return False
        self.chosen = candidate
        self._runs_since_step.clear()
        steps_begun = (candidate.runs + 1) // 2 if candidate.is_called_from_several_places() else candidate.runs
        self._step = steps_begun if candidate.kind == Kind.OPTIMIZER else steps_begun - 1
        self.session.start_over()
        for listener in self.on_choice:
            listener()
        return True
