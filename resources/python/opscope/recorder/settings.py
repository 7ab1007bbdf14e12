"""What the user asked to be recorded, and which rank of a job this process is."""

from __future__ import annotations

import dataclasses
import json
import os

# Each launcher states a process's rank and the job's size under names of its own.
_RANK_VARIABLES = (("RANK", "WORLD_SIZE"), ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), ("PMI_RANK", "PMI_SIZE"),
                   ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"))


@dataclasses.dataclass(frozen=True)
class Settings:
    folder: str
    steps: int = 5
    # The number of the first step to record. None means that the recorder waits for steady steps.
    skip: int | None = None
    step_function: str = ""
    stores_source: bool = True
    records_memory: bool = False
    stops_program: bool = False


def settings_of_command() -> Settings:
    """Returns the settings that `opscope record` has left in the environment."""
    return Settings(os.environ["OPSCOPE_RECORD_FOLDER"], step_function=os.environ["OPSCOPE_RECORD_STEP_FUNCTION"],
                    **json.loads(os.environ["OPSCOPE_RECORD"]))


def rank_by_launcher() -> int | None:
    """Returns this process's rank, or None unless a launcher has started it as one of several."""
    for rank, size in _RANK_VARIABLES:
        if os.environ.get(rank, "").isdigit() and os.environ.get(size, "").isdigit() and int(os.environ[size]) > 1:
            return int(os.environ[rank])
    return None
