"""Calls opscope from a script or a notebook.

    with opscope.record() as recording:
        for batch in batches:
            train(batch)
            recording.step()

    pandas.DataFrame(opscope.rows("trace.json.gz", "kernels", step=-1))
    pandas.DataFrame(opscope.sql("trace.json.gz", "select step, median(dur) from kernel group by step"))
    opscope.report("after.json.gz", baseline="before.json.gz")

It can also be called as tfprof can:

    root = opscope.profile(session.graph, run_metadata, cmd="op", options={"order_by": "micros"})
    for row in root.children:
        print(row.name, row.exec_micros)

The program is taken from the environment variable OPSCOPE, or else from PATH. This module imports no TensorFlow.
"""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import html
import json
import linecache
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import warnings
from typing import Any, Iterable, Iterator, Mapping

from .recorder import wire
from .recorder.marked import MarkedLoop, holds_recording
from .recorder.settings import Settings
from .recorder.storage import new_folder_name

__all__ = ["Error", "Job", "Node", "Recording", "Report", "advise", "profile", "record", "reduce", "report", "rows",
           "save", "show", "sql"]

# A path, serialized bytes, a protobuf message, a tf.Graph, a list of these, or None.
Source = Any

_VIEWS = ("code", "op", "scope", "graph", "kernels", "memory", "collectives", "ranks")
_NOTE_PREFIX = "opscope: note: "


class Error(RuntimeError):
    """opscope refused its input or its options. The message is the program's, and so is the exit `status`."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


@dataclasses.dataclass
class Node:
    """One row of a report. In the op view the types are the root's children, and their totals are cumulative."""

    name: str
    exec_micros: float
    cpu_micros: float
    accelerator_micros: float
    run_count: float
    requested_bytes: float
    peak_bytes: float
    residual_bytes: float
    output_bytes: float
    parameters: int
    float_ops: float
    total_exec_micros: float
    total_cpu_micros: float
    total_accelerator_micros: float
    total_run_count: float
    total_requested_bytes: float
    total_peak_bytes: float
    total_residual_bytes: float
    total_output_bytes: float
    total_parameters: int
    total_float_ops: float
    devices: list[str]
    children: list[Node] = dataclasses.field(default_factory=list, repr=False)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in display order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


def profile(graph: Source, run_meta: Source = None, op_log: Source = None, cmd: str = "code",
            options: Mapping[str, Any] | None = None) -> Node:
    """Returns the root of one view: `cmd` is code, op, scope or graph, and `options` is tfprof's dictionary.

    `graph` may also be the path of any profile or trace, or None. A list of runs gives steps from 0. Given a live
    graph, the Python stacks are collected from it. An `output` option is carried out too; without one nothing is
    printed. Notes about the input become warnings.
    """
    if cmd not in ("code", "op", "scope", "graph"):
        raise ValueError(f"cmd must be code, op, scope or graph, not {cmd!r}")
    settings = dict(options or {})
    output, dump_to_file = settings.pop("output", None), settings.pop("dump_to_file", None)
    if dump_to_file:
        output = f"file:outfile={dump_to_file}"
    with tempfile.TemporaryDirectory(prefix="opscope-") as folder:
        words = [cmd, *_flags(settings), *_inputs(folder, graph, run_meta, op_log)]
        report = json.loads(_run([*words, "--output=json"]))
        if output and output != "none":
            sys.stdout.write(_run([*words, f"--output={output}"]))
    for note in report["notes"]:
        warnings.warn(note, stacklevel=2)
    return _tree(report["rows"])


def rows(source: Source, view: str = "op", baseline: Source = None, **options: Any) -> list[dict[str, Any]]:
    """Returns the rows below the root of any view, with the keys of opscope's JSON. `pandas.DataFrame` takes them.

    `source` is a file, a folder, an archive or a list of them. The options are the command line's, such as
    `order_by="wall_micros"`. Unlike there, no rows are cut by depth unless `max_depth` is given.
    """
    if view not in _VIEWS:
        raise ValueError(f"view must be one of {', '.join(_VIEWS)}, not {view!r}")
    return list(_answer(view, source, baseline, {"max_depth": "all", **options})["rows"][1:])


def sql(source: Source, query: str, **options: Any) -> list[dict[str, Any]]:
    """Returns the rows of an SQL query, each as a dictionary by column. `pandas.DataFrame` takes them.

    `opscope sql --help` lists the tables. A mistake in the query raises `Error`, which shows its place.
    """
    return list(_answer("sql", source, None, {**options, "query": query})["rows"])


def advise(source: Source, baseline: Source = None, **options: Any) -> dict[str, Any]:
    """Returns the summary: the `verdict`, the `findings` and the other keys of `opscope advise -output json`."""
    return _answer("advise", source, baseline, options)


@dataclasses.dataclass
class Report:
    """A whole HTML page. A notebook shows it."""

    html: str = dataclasses.field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write(self.html)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles out of the notebook.
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" style="width:100%;height:720px;border:0"></iframe>'


def report(source: Source, baseline: Source = None, **options: Any) -> Report:
    """Returns the HTML report of one run, or of its comparison with `baseline`. Notes become warnings."""
    done = _ask("advise", source, baseline, {**options, "output": "html"})
    for line in done.stderr.decode(errors="replace").splitlines():
        if line.startswith(_NOTE_PREFIX):
            warnings.warn(line[len(_NOTE_PREFIX):], stacklevel=2)
    return Report(done.stdout.decode())


class Recording:
    """Records a few steps of the loop in its `with` block. Afterwards it is a path, and a notebook shows its report."""

    def __init__(self, settings: Settings, prints_diagnosis: bool) -> None:
        self.folder = settings.folder
        self._loop = MarkedLoop(settings)
        self._prints_diagnosis = prints_diagnosis

    def __enter__(self) -> Recording:
        self._loop.begin()
        return self

    def _opscope_call(self) -> None:
        """Marks the end of a step."""
        if self._loop.session.hooks.is_active:
            self._loop.session.hooks.run(self._loop.end_step)

    # Under its own name, the method is hidden in the trace.
    step = _opscope_call

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self._loop.end()
        notes = self._loop.notes
        if self._loop.session.trace and self._prints_diagnosis and error_type is None:
            try:
                sys.stdout.write(_run(["advise", self.folder]))
            except (Error, OSError) as error:
                notes.append(f"the recording is in {self.folder}, but there is no diagnosis: {error}")
        for note in notes:
            warnings.warn(note, stacklevel=2)

    def __fspath__(self) -> str:
        return self.folder

    def _repr_html_(self) -> str | None:
        return report(self)._repr_html_() if self._loop.session.trace else None


def record(into: str | os.PathLike[str] | None = None, steps: int = 5, skip: int | None = None, source: bool = True,
           memory: bool = False, diagnose: bool = True) -> Recording:
    """Does for the loop in a `with` block what `opscope record` does for a program. Call `step()` after each step.

    Raises `Error` if the folder `into` already holds a recording. Whatever goes wrong later is only a warning.
    """
    if steps < 1 or (skip is not None and skip < 0):
        raise ValueError("steps must be at least 1, and skip at least 0")
    folder = os.path.abspath(new_folder_name() if into is None else into)
    if holds_recording(folder):
        raise Error(f"{folder}: the folder already holds a recording; name another")
    return Recording(Settings(folder, steps, skip, stores_source=source, records_memory=memory), diagnose)


def save(path: str | os.PathLike[str], graph: Source, run_meta: Source = None, op_log: Source = None) -> None:
    """Writes one file that opscope and tfprof open. Name it *.tfprof, so that a double-click does too."""
    with tempfile.TemporaryDirectory(prefix="opscope-") as folder:
        _run(["op", f"--output=profile:outfile={os.fspath(path)}", *_inputs(folder, graph, run_meta, op_log)])


def show(graph: Source, run_meta: Source = None, op_log: Source = None, wait: bool = True) -> subprocess.Popen[str]:
    """Opens the window. With `wait` it returns when the window is closed, and raises `Error` if none could open."""
    with contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="opscope-"))
        # Without a command, tfprof's --run_meta_path would open the prompt.
        paths = [_materialise(folder, f"run_meta_{step}", run) for step, run in enumerate(_listed(run_meta))]
        window = subprocess.Popen([_program(), *_inputs(folder, graph, None, op_log), *paths], text=True,
                                  stdin=subprocess.DEVNULL, stderr=subprocess.PIPE if wait else None)
        if not wait:
            cleanup.callback(window.wait)
            threading.Thread(target=cleanup.pop_all().close).start()
            return window
        message = window.communicate()[1]
    if window.returncode != 0:
        raise Error(message.strip(), window.returncode)
    return window


@dataclasses.dataclass
class Job:
    """The digests of a job's ranks. Each view is a list of rows, which have the keys of opscope's JSON."""

    digest: bytes = dataclasses.field(repr=False)
    # Why each trace that is left out could not be reduced, by its path.
    failures: dict[str, str]

    def ranks(self, **options: Any) -> list[dict[str, Any]]:
        return self._rows("ranks", options)

    def collectives(self, **options: Any) -> list[dict[str, Any]]:
        return self._rows("collectives", options)

    def kernels(self, **options: Any) -> list[dict[str, Any]]:
        return self._rows("kernels", options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one file that the commands and the window open."""
        _run_for_bytes(["reduce", "-", f"--output=file:outfile={os.fspath(path)}"], self.digest)

    def _rows(self, view: str, options: Mapping[str, Any]) -> list[dict[str, Any]]:
        report = json.loads(_run_for_bytes([view, "-", *_flags(options), "--output=json"], self.digest))
        for note in report["notes"]:
            warnings.warn(note, stacklevel=3)
        return list(report["rows"][1:])


def reduce(traces: Iterable[str | os.PathLike[str]], executor: concurrent.futures.Executor | None = None) -> Job:
    """Reduces each trace where `executor` runs it, or else on this machine's cores, and merges the small results.

    Workers need this module, the program, and the traces at the same paths. A trace that fails is left out, with a
    warning and an entry in `failures`. If all do, `Error` is raised.
    """
    paths = [_full_name(trace) for trace in traces]
    failures: dict[str, str] = {}
    digest_paths: list[str] = []
    with contextlib.ExitStack() as cleanup:
        workers = executor or cleanup.enter_context(concurrent.futures.ThreadPoolExecutor(os.cpu_count()))
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="opscope-"))
        futures = [workers.submit(_run_for_bytes, ["reduce", path]) for path in paths]
        for number, (path, future) in enumerate(zip(paths, futures)):
            try:
                digest = future.result()
            except Exception as error:  # A cluster has errors of its own, such as a worker that was killed.
                failures[path] = str(error)
                warnings.warn(f"{path} was left out: {error}", stacklevel=2)
            else:
                digest_paths.append(_materialise(folder, f"digest_{number}", digest))
        if not digest_paths:
            raise Error(next(iter(failures.values()), "no trace was given"))
        merged = _run_for_bytes(["reduce", *digest_paths])
    return Job(merged, failures)


def _ask(command: str, source: Source, baseline: Source,
         options: Mapping[str, Any]) -> subprocess.CompletedProcess[bytes]:
    with tempfile.TemporaryDirectory(prefix="opscope-") as folder:
        baselines = [_materialise(folder, f"baseline_{number}", part) for number, part in enumerate(_listed(baseline))]
        return _finished([command, *_inputs(folder, source, None, None),
                          *(f"--baseline={path}" for path in baselines), *_flags(options)])


def _answer(command: str, source: Source, baseline: Source, options: Mapping[str, Any]) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(_ask(command, source, baseline, {**options, "output": "json"}).stdout)
    for note in answer["notes"]:
        warnings.warn(note, stacklevel=3)
    return answer


def _program() -> str:
    program = os.environ.get("OPSCOPE") or shutil.which("opscope")
    if not program:
        raise Error("the opscope program is not on PATH; install it, or set OPSCOPE to its path")
    return program


def _run(words: list[str]) -> str:
    return _run_for_bytes(words).decode()


def _run_for_bytes(words: list[str], given: bytes = b"") -> bytes:
    return _finished(words, given).stdout


def _finished(words: list[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([_program(), *words], input=given, capture_output=True, check=False)
    if done.returncode != 0:
        raise Error(done.stderr.decode(errors="replace").strip(), done.returncode)
    return done


def _flags(options: Mapping[str, Any]) -> list[str]:
    def spelled(value: Any) -> str:
        if isinstance(value, (list, tuple, set, frozenset)):
            return ",".join(value)
        return str(value).lower() if isinstance(value, bool) else str(value)

    return [f"--{name}={spelled(value)}" for name, value in options.items() if value is not None]


def _tree(rows: list[dict[str, Any]]) -> Node:
    names = [field.name for field in dataclasses.fields(Node) if field.name != "children"]
    lineage: list[Node] = []
    for row in rows:
        node = Node(**{name: row[name] for name in names})
        del lineage[row["depth"]:]
        if lineage:
            lineage[-1].children.append(node)
        lineage.append(node)
    return lineage[0]


def _listed(source: Source) -> list[Source]:
    return [] if source is None else list(source) if isinstance(source, (list, tuple)) else [source]


def _full_name(path: str | os.PathLike[str]) -> str:
    """The absolute form of a path, unless it names a file on another host as `host:path` does."""
    name = os.fspath(path)
    is_remote = ":" in name.partition("/")[0] and not name.startswith("-") and not os.path.lexists(name)
    return name if is_remote else os.path.abspath(name)


def _materialise(folder: str, name: str, source: Source) -> str:
    """The absolute path of a file that holds `source`, or its name if it is on another host."""
    if isinstance(source, (str, os.PathLike)):
        return _full_name(source)
    if hasattr(source, "as_graph_def"):
        source = source.as_graph_def(add_shapes=True)
    path = os.path.join(folder, name)
    with open(path, "wb") as file:
        file.write(source if isinstance(source, bytes) else source.SerializeToString())
    return path


def _inputs(folder: str, graph: Source, run_meta: Source, op_log: Source) -> list[str]:
    # The first stack of an op stays, and logs are read in name order: the caller's before the collected one.
    words = [_materialise(folder, f"graph_{number}", part) for number, part in enumerate(_listed(graph))]
    if op_log is not None:
        words.append(_materialise(folder, "log_0", op_log))
    if hasattr(graph, "get_operations"):
        words.append(_materialise(folder, "log_1", _op_log_of(graph)))
    runs = [_materialise(folder, f"run_meta_{step}", run) for step, run in enumerate(_listed(run_meta))]
    return words + [f"--run_meta_path={run}" for run in runs]


def _flops_of(graph: Any, op: Any) -> int:
    """Asks the TensorFlow that made the graph, which knows none for most ops or for incomplete shapes."""
    framework = sys.modules.get("tensorflow.python.framework.ops")
    try:
        return int(framework.get_stats_for_node_def(graph, op.node_def, "flops").value or 0) if framework else 0
    except ValueError:
        return 0


def _op_log_of(graph: Any) -> bytes:
    """An OpLogProto with the stack and flops of each op of a live graph, and its trainable variables."""
    ids: dict[str, int] = {"": 0}
    field = wire.field

    def trace(frame: Any) -> bytes:
        file, line, function = frame[0] or "", frame[1] or 0, frame[2] or ""
        source = frame[3] if isinstance(frame[3], str) and frame[3] else linecache.getline(file, line)
        file_id, function_id, line_id = (ids.setdefault(text, len(ids)) for text in (file, function, source.strip()))
        return field(1, field(2, line) + field(6, file_id) + field(7, function_id) + field(8, line_id))

    trainable = {variable.op.name for variable in graph.get_collection("trainable_variables")}
    entries = []
    for op in graph.get_operations():
        entry = field(1, op.name) + field(2, _flops_of(graph, op))
        if op.name in trainable:
            entry += field(3, "_trainable_variables")
        entries.append(field(1, entry + field(4, b"".join(trace(frame) for frame in op.traceback or ()))))
    return b"".join(entries + [field(2, field(1, number) + field(2, text)) for text, number in ids.items()])
