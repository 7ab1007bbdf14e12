"""Records the capture of each CUDA graph, since its replays have no ops, shapes or lines of their own."""

from __future__ import annotations

import os
from typing import Any

from .session import Session
from .settings import rank_by_launcher
from .torch_profiler import TorchProfiler
from .tracing import Tracing

# A server may capture thousands of graphs as it starts, and each trace takes a moment to write.
_MOST_CAPTURES = 16


class GraphCaptures:
    def __init__(self, torch: Any, session: Session) -> None:
        self._torch = torch
        self._session = session
        self._count = 0
        self._tracing: Tracing | None = None
        session.hooks.observe(torch.cuda.CUDAGraph, "capture_begin", before=self._before_capture)
        session.hooks.observe(torch.cuda.CUDAGraph, "capture_end", after=self._after_capture)
        session.hooks.on_removal(self._abandon)

    def _before_capture(self, *args: Any) -> None:
        self._abandon()
        # Tearing down CUDA's profiling library has crashed programs with graphs. PyTorch avoids it for its own too.
        os.environ.setdefault("TEARDOWN_CUPTI", "0")
        if self._session.has_begun or self._session.program_profiles or self._count == _MOST_CAPTURES:
            return
        self._count += 1
        self._tracing = Tracing(TorchProfiler(self._torch, self._session.settings), self._session.settings)
        self._tracing.prepare()
        self._tracing.start()

    def _after_capture(self, *args: Any) -> None:
        if not self._tracing:
            return
        self._tracing.stop()
        rank = rank_by_launcher()
        stem = f"capture{self._count}" if rank is None else f"capture{self._count}.rank{rank}"
        self._tracing.save(os.path.join(self._session.settings.folder, "capture_traces"), stem, {}, [])
        self._tracing = None

    def _abandon(self) -> None:
        """Turns the profiler off after a capture that failed."""
        if self._tracing:
            self._tracing.stop()
        self._tracing = None
