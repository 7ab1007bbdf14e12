"""Drives PyTorch's profiler."""

from __future__ import annotations

import contextlib
import errno
import os
import warnings
from typing import Any, Iterator

from .line_log import LineLog
from .profiler import Profiler
from .session import Session
from .settings import Settings
from .stopwatch import CudaStopwatch, Stopwatch
from .torch_events import add_calling_lines, labels_of_modules
from .torch_modules import describe_modules


def is_capturing(torch: Any) -> bool:
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())


def watch_torch_profilers(torch: Any, session: Session) -> None:
    """Tells the session when the program starts or stops a profiler of its own. All kinds use these functions."""
    session.program_profiles = session.program_profiles or torch.autograd._profiler_enabled()
    session.watch_profiler(torch.autograd.profiler, ["_prepare_profiler", "_enable_profiler"], "_disable_profiler")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Keeps the profiler from writing to the program's output. It reads the level of its log when it is first used."""
    has_own_level = "KINETO_LOG_LEVEL" in os.environ
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        if not has_own_level:
            del os.environ["KINETO_LOG_LEVEL"]


class TorchProfiler(Profiler):
    def __init__(self, torch: Any, settings: Settings) -> None:
        self._torch = torch
        self._settings = settings
        self._profile: Any = None
        self._is_prepared = False
        self._is_started = False

    def rank(self) -> int | None:
        job = self._torch.distributed
        return job.get_rank() if job.is_available() and job.is_initialized() and job.get_world_size() > 1 else None

    def new_stopwatch(self) -> Stopwatch:
        return CudaStopwatch(self._torch.cuda) if self._torch.cuda.is_initialized() else Stopwatch(lambda: None)

    def prepare(self) -> None:
        profiler = self._torch.profiler
        activities = set(profiler.supported_activities())
        uses_cuda = self._torch.cuda.is_initialized()
        # Recording a GPU that the program does not use would take some of its memory.
        if not uses_cuda:
            activities.discard(profiler.ProfilerActivity.CUDA)
        options = {"with_stack": True, "record_shapes": True, "profile_memory": self._settings.records_memory}
        if uses_cuda and "enable_cuda_sync_events" in (profiler._ExperimentalConfig.__init__.__doc__ or ""):
            options["experimental_config"] = profiler._ExperimentalConfig(enable_cuda_sync_events=True)
        with _quietly():
            self._profile = profiler.profile(activities=activities, **options)
            self._profile.prepare_trace()
        self._is_prepared = True

    def start(self) -> None:
        self._is_started = True
        self._profile.start_trace()

    def marker(self, step: int) -> Any:
        return self._torch.profiler.record_function(f"ProfilerStep#{step}")

    def mute(self) -> None:
        self._torch.autograd._enable_record_function(False)

    def detach_on_stop(self) -> bool:
        if not self._torch.cuda.is_initialized():
            return True
        # CUDA's profiling library goes on slowing each launch unless it is torn down, which is safe since CUDA 12.6.
        version = [int(part) for part in (self._torch.version.cuda or "0").split(".")[:2]]
        return version >= [12, 6] and os.environ.setdefault("TEARDOWN_CUPTI", "1") == "1"

    def stop(self) -> None:
        if not self._is_prepared:
            return
        self._is_prepared = False
        # PyTorch has no way to call off a trace that is only prepared.
        if not self._is_started:
            self.start()
        self._profile.stop_trace()

    def describe(self, lines: LineLog) -> dict[str, Any]:
        roots = self._profile.profiler.kineto_results.experimental_event_tree()
        if not lines.events:
            add_calling_lines(roots, lines)
        versions = {"PyTorch": self._torch.__version__, "CUDA": self._torch.version.cuda,
                    "ROCm": getattr(self._torch.version, "hip", None)}
        return {"versions": {name: str(version) for name, version in versions.items() if version},
                **describe_modules(self._torch, labels_of_modules(roots))}

    def write(self, folder: str, recording: bytes) -> dict[str, str]:
        path = os.path.join(folder, "trace.json")
        self._profile.export_chrome_trace(path)
        self._profile = None
        # PyTorch does not report a failed write. It leaves no file, or one without its last members.
        unfinished = OSError(errno.ENOSPC, "PyTorch could write only part of it, so the disk is probably full")
        if not os.path.exists(path):
            raise unfinished
        with open(path, "r+b") as file:
            tail_start = file.seek(max(os.path.getsize(path) - 4096, 0))
            tail = file.read().rstrip()
            if b'"traceName"' not in tail or not tail.endswith(b"}"):
                raise unfinished
            file.seek(tail_start + len(tail) - 1)
            file.write(b',\n"opscopeRecording":' + recording + b"}\n")
            file.truncate()
        return {".pt.trace.json": path}
