"""Tells `opscope record` what happens. The recorder never writes to the program's own output."""

from __future__ import annotations

import contextlib
import os
from typing import Callable

# A listener takes the kind of a message and its text. The kinds are those that app/terminal/recorder_messages.h lists.
Listener = Callable[[str, str], None]


def listener_of_command() -> Listener:
    """Returns a listener that adds each message as a line to the file that `opscope record` follows.

    A process on another machine does not have that file, and its messages are dropped.
    """
    path = os.environ.get("OPSCOPE_RECORD_MESSAGES", "")

    def add_line(kind: str, text: str) -> None:
        with contextlib.suppress(OSError), open(path, "ab") as file:
            file.write(f"{kind}\t{' '.join(text.splitlines())}\n".encode(errors="replace"))

    return add_line
