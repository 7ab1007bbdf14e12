"""Measures opscope and its peers in one run, and prints medians and ratios as Markdown tables."""
import argparse
import gzip
import json
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import gate
import simulated
from tables import amount, cells, ratio, row, table

JSON_LOAD = ("import json, sys, time; t = time.perf_counter(); d = json.load(open(sys.argv[1])); "
             "print(json.dumps({'seconds': time.perf_counter() - t}), flush=True); import os; os._exit(0)")
SUM_BY_NAME = "select name, sum(dur) from slice group by name order by 2 desc limit 10"
# Without `materialized`, Perfetto compares every kernel with every call.
JOIN_BY_ARGUMENT = """
    with k as materialized (select ts, extract_arg(arg_set_id, 'args.correlation') as c
                            from slice where category = 'kernel'),
         l as materialized (select ts, extract_arg(arg_set_id, 'args.correlation') as c
                            from slice where category = 'cuda_runtime')
    select count(*), min(k.ts - l.ts), max(k.ts - l.ts) from k join l using (c)"""
JOIN_BY_FLOW = """
    select count(*), min(k.ts - l.ts), max(k.ts - l.ts)
    from flow join slice l on l.id = slice_out join slice k on k.id = slice_in where k.category = 'kernel' """


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.tools = options.build / "tests"

    def measure(self, *command):
        """Wall time and peak memory of one process, overlaid with the JSON on the last line that it prints."""
        # A process starts with the peak of the one that made it, so GNU time, which is small, stands between the two.
        peak = self.folder / "peak_kibibytes"
        words = [str(word) for word in command]
        with tempfile.TemporaryFile(dir=self.folder) as out:
            began = time.perf_counter()
            status = subprocess.call(["time", "--format=%M", f"--output={peak}", *words], stdout=out,
                                     stderr=subprocess.DEVNULL)
            seconds = time.perf_counter() - began
            if status != 0:
                sys.exit(f"bench: {' '.join(words)} ended with status {status}")
            figures = {"seconds": seconds, "megabytes": int(peak.read_text()) * 1024 / 1e6}
            out.seek(0)
            last = out.read().splitlines()[-1:]
        return {**figures, **(json.loads(last[0]) if last and last[0].startswith(b"{") else {})}

    def medians(self, *commands):
        """The commands take turns, so that a slow spell of the machine falls on all of them.

        A peer that is not at hand is given as None, and has no figures.
        """
        rounds = [[self.measure(*command) if command else {} for command in commands]
                  for _ in range(self.options.repeat)]
        return [{key: statistics.median(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds)]

    def report(self, path):
        return self.options.build / "opscope", "op", path, "-order_by", "micros"

    def advice(self, path):
        return self.options.build / "opscope", "advise", path

    def perfetto(self, path, query=SUM_BY_NAME):
        return self.options.perfetto and (self.options.perfetto, "-Q", query, path)

    def hta(self, path):
        script = pathlib.Path(__file__).with_name("hta_peer.py")
        return self.options.hta_python and (self.options.hta_python, "-B", script, path)

    def generated(self, kind, size):
        path = self.folder / (f"{kind}_{size}" + (".json" if kind == "torch" else ""))
        if not path.exists():
            self.measure(self.tools / "bench_inputs", kind, size, path)
        return path

    def profile(self):
        return self.options.tfprof or self.generated("tfprof", 109_000)

    def trace(self):
        return self.options.trace or self.generated("torch", 500)

    def tfprof(self):
        commands = [self.report(self.profile()), (self.tools / "bench_model", "queries", self.profile(), self.folder)]
        python = self.options.tf_python
        if subprocess.run([python, "-c", "import tensorflow"], capture_output=True, check=False).returncode == 0:
            commands.append((python, pathlib.Path(__file__).with_name("tfprof_peer.py"), self.profile(), self.folder))
        else:
            print(f"tfprof is skipped: {python} has no TensorFlow; see --tf-python\n")
        whole, queries, peer = (self.medians(*commands) + [{}])[:3]
        table(f"{self.profile().name}, {size_of(self.profile()):.0f} MB", "opscope", "tfprof", "tfprof / opscope")
        row("Start to op report", whole["seconds"], peer and peer["load"] + peer["op_first"])
        row("Peak memory", whole["megabytes"], peer.get("megabytes"), "MB")
        for view in ("op", "code", "scope"):
            row(f"A new {view} query", queries[view], peer.get(view))
        row("A scope query for another step", queries["scope_step"], peer.get("scope_step"))
        row("Timeline export of one step", queries["timeline"], peer.get("timeline"))

    def json(self):
        trace, packed, damaged = self.trace(), self.folder / "trace.gz", self.folder / "damaged"
        with open(trace, "rb") as source, gzip.open(packed, "wb", compresslevel=6) as target:
            shutil.copyfileobj(source, target)
        with open(trace, "rb") as source, open(damaged, "wb") as target:
            events = 0
            for line in source:
                events += b'"ph"' in line
                hit = b'"ph"' in line and events % 10_000 == 0
                target.write(re.sub(rb'"name": ?"', rb'"name": "C:\\dir\\', line) if hit else line)
        clean, loaded, walked, from_gzip, from_damaged, perfetto = self.medians(
            self.report(trace), (sys.executable, "-c", JSON_LOAD, trace), (self.tools / "bench_model", "walk", trace),
            self.report(packed), self.report(damaged), self.perfetto(trace))
        table(f"{trace.name}, {size_of(trace):.0f} MB, {events:,} events", "opscope", "Other", "Other / opscope")
        row("Start to op report, against Perfetto", clean["seconds"], perfetto.get("seconds"))
        row("The same, against `json.load`", clean["seconds"], loaded["seconds"])
        row("The same, against one simdjson walk", clean["seconds"], walked["seconds"])
        row("The same, against itself on the gzipped file", clean["seconds"], from_gzip["seconds"])
        row("The same, against itself with 1 event in 10,000 damaged", clean["seconds"], from_damaged["seconds"])
        row("Peak memory, against Perfetto", clean["megabytes"], perfetto.get("megabytes"), "MB")
        row("Peak memory, against `json.load`", clean["megabytes"], loaded["megabytes"], "MB")
        row("Peak memory, against the file's size", clean["megabytes"], size_of(trace), "MB")

    def diagnosis(self):
        large, small = self.generated("torch", 500), self.generated("torch", 100)
        advised, reported, perfetto = self.medians(self.advice(large), self.report(large), self.perfetto(large))
        ours, hta = self.medians(self.advice(small), self.hta(small))
        table("Simulated GPU trace", "`advise`", "Other", "Other / `advise`")
        row("500 MB, against opscope's op report", advised["seconds"], reported["seconds"])
        row("500 MB, against Perfetto's load and one query", advised["seconds"], perfetto.get("seconds"))
        row("500 MB: peak memory, against Perfetto", advised["megabytes"], perfetto.get("megabytes"), "MB")
        row("100 MB, against HTA's load and three breakdowns", ours["seconds"], hta.get("seconds"))
        row("100 MB: peak memory, against HTA", ours["megabytes"], hta.get("megabytes"), "MB")

        once, twice = self.medians(*((self.tools / "bench_model", "diagnosis", self.generated("torch", size))
                                     for size in (500, 1000)))
        table("Simulated GPU trace", "500 MB", "Over its load", "1,000 MB over 500 MB")
        for title, key in (("Load", "load"), ("Wall time", "wall"), ("A what-if", "what_if"),
                           ("The summary, after wall time", "summary")):
            cells(title, amount(once[key], "s"), ratio(once[key], once["load"]), ratio(twice[key], once[key]))

    def cores(self):
        path = self.generated("torch", 500)
        table("Simulated GPU trace of 500 MB", f"{len(os.sched_getaffinity(0))} cores", "One core", "Ratio")
        one_core = "taskset", "--cpu-list", min(os.sched_getaffinity(0))
        for title, command in (("`op`", self.report(path)), ("`advise`", self.advice(path))):
            on_all, on_one = self.medians(command, (*one_core, *command))
            row(title, on_all["seconds"], on_one["seconds"])

    def sql(self):
        path = self.generated("torch", 500)
        table("SQL on the simulated GPU trace of 500 MB", "opscope", "Perfetto", "Perfetto / opscope")
        for title, query in (("A sum by name", SUM_BY_NAME),
                             ("Kernels joined to launches by argument", JOIN_BY_ARGUMENT),
                             ("Kernels joined to launches by flow", JOIN_BY_FLOW)):
            ours, perfetto = self.medians((self.options.build / "opscope", "sql", path, "-query", query),
                                          self.perfetto(path, query))
            row(f"{title}: start to answer", ours["seconds"], perfetto.get("seconds"))
            row(f"{title}: peak memory", ours["megabytes"], perfetto.get("megabytes"), "MB")

    def ranks(self):
        job = simulated.job(self.folder / "job", self.generated("torch", 20), 256)
        views = ("ranks", "collectives", "kernels")
        megabytes = sum(size_of(path) for path in job.iterdir())
        big, *reduced = self.medians(self.report(self.generated("torch", 500)),
                                     *((self.options.build / "opscope", view, job) for view in views))
        seconds_per_megabyte = big["seconds"] / size_of(self.generated("torch", 500))
        table(f"256 simulated ranks, {megabytes:,.0f} MB", "Time", "Per byte, over one file of 500 MB", "Peak memory")
        for view, run in zip(views, reduced):
            cells(f"`{view}`", amount(run["seconds"], "s"), ratio(run["seconds"] / megabytes, seconds_per_megabyte),
                  amount(run["megabytes"], "MB"))
        shutil.rmtree(job)

        table("Simulated ranks of 1 MB: peak memory", "128 ranks", "1,024 ranks", "Ratio")
        for added in (10, 400):
            jobs = [simulated.job(self.folder / f"job{count}", self.generated("torch", 1), count, added)
                    for count in (128, 1024)]
            for view in ("ranks", "kernels"):
                few, many = self.medians(*((self.options.build / "opscope", view, job) for job in jobs))
                row(f"`{view}`, with {added} collectives added to each", few["megabytes"], many["megabytes"], "MB")
            for job in jobs:
                shutil.rmtree(job)

    def replay(self):
        jobs = [simulated.job(self.folder / f"job{count}", self.generated("torch", 20), count) for count in (16, 64)]
        small, large = self.medians(*((self.tools / "bench_model", "what_if", job) for job in jobs))
        table("Simulated ranks of 20 MB, held whole", "64 ranks", "Over their load", "64 ranks over 16")
        for title, key in (("Load", "load"), ("The first what-if, which builds the graph", "first"),
                           ("Another what-if, on one rank", "next")):
            cells(title, amount(large[key], "s"), ratio(large[key], large["load"]), ratio(large[key], small[key]))
        for job in jobs:
            shutil.rmtree(job)

    def memory(self):
        path = simulated.allocations(self.folder / "allocations.json", 10_000_000)
        program, moves = self.options.build / "opscope", 1000
        script = self.folder / "moves"
        script.write_text("".join(f"memory -at {move * 9973} -output none\n" for move in range(moves)))
        load, tab, report, moved = self.medians(
            self.report(path), (program, "memory", path, "-output", f"png:outfile={self.folder / 'memory.png'}"),
            (program, "memory", path), ("sh", "-c", '"$0" shell "$1" < "$2"', program, path, script))
        table(f"Ten million simulated allocations, {size_of(path):,.0f} MB", "Load", "With memory", "Ratio")
        row("The `memory` report", load["seconds"], report["seconds"])
        row("The Memory tab, drawn", load["seconds"], tab["seconds"])
        row(f"Reports at {moves:,} different moments", load["seconds"], moved["seconds"])
        path.unlink()

    def nsight(self):
        path = self.options.nsight or self.folder / "simulated.sqlite"
        if not path.exists():
            self.measure(sys.executable, "-B", pathlib.Path(__file__).parents[1] / "support/simulated_databases.py",
                         "nsight", path, 200_000, 1, 4096)
        ours, scan = self.medians(self.report(path), (self.tools / "bench_model", "scan", path))
        table(f"{path.name}, {size_of(path):,.0f} MB", "opscope", "Other", "Other / opscope")
        row("Start to op report, against one scan of its tables", ours["seconds"], scan["seconds"])
        row("Peak memory, against the file's size", ours["megabytes"], size_of(path), "MB")

    def names(self):
        path = simulated.distinct_names(self.folder / "names.json", 1_000_000)
        alone, compared, perfetto = self.medians(self.report(path), (*self.report(path), f"--baseline={path}"),
                                                 self.perfetto(path))
        table(f"A million distinct op names, {size_of(path):,.0f} MB", "opscope", "Other", "Other / opscope")
        for title, key, unit in (("Start to op report", "seconds", "s"), ("Peak memory", "megabytes", "MB")):
            row(f"{title}, against Perfetto", alone[key], perfetto.get(key), unit)
            row(f"{title}, against itself with a baseline", alone[key], compared[key], unit)

    def scaling(self):
        table("Simulated input", "Once", "Ten times", "Ratio")
        for kind, size, unit in (("tfprof", 109_000, "ops"), ("torch", 500, "MB"), ("xspace", 100, "MB")):
            large = self.generated(kind, 10 * size)
            once, tenfold = self.medians(self.report(self.generated(kind, size)), self.report(large))
            row(f"{kind}, {size:,} {unit}: time", once["seconds"], tenfold["seconds"])
            row(f"{kind}, {size:,} {unit}: memory", once["megabytes"], tenfold["megabytes"], "MB")
            cells(f"{kind}, {size:,} {unit}: memory over the file's size",
                  ratio(once["megabytes"], size_of(self.generated(kind, size))),
                  ratio(tenfold["megabytes"], size_of(large)), "")
            large.unlink()

    def window(self):
        few, many = self.medians(*((self.tools / "bench_window", "frames", count) for count in (100_000, 10_000_000)))
        table("Timeline frame, 32 simulated lanes", "100,000 slices", "10M slices", "Ratio")
        row("Zoomed out", few["zoomed_out"], many["zoomed_out"])
        row(f"Zoomed in, with labels and {many['arrows']:.0f} arrows", few["zoomed_in"], many["zoomed_in"])
        table("Longest stall of the GUI thread", "Loading", "Switching tabs", "Typing", "Sorting", "Selecting")
        steps = simulated.many_steps(self.folder / "100000_steps.json", 100_000)
        for path in (self.profile(), self.trace(), self.generated("tfprof", 1_090_000), steps):
            stalls = self.medians((self.tools / "bench_window", "stalls", path))[0]
            uses = ("loading", "switching", "typing", "sorting", "selecting")
            cells(path.name, *(amount(stalls[use], "s") for use in uses))

    def opening(self):
        path = self.generated("torch", 5000)
        times = self.medians((self.tools / "bench_window", "opening", path))[0]
        table("Opening a simulated trace of 5 GB", "After")
        cells("The window shows its name, its size and the time left", amount(times["estimated"], "s"))
        cells("The end of the load, as the window then expects it", amount(times["expected"], "s"))
        cells("The end of the load", amount(times["loaded"], "s"))
        path.unlink()

    def recorder(self):
        if not self.options.frameworks_python:
            return
        table("Cost of the recorder", "A step", "Before the recorded steps", "After them")
        for kind, title in (("training", "PyTorch, training"), ("inference", "PyTorch, inference"), ("jax", "JAX")):
            program = self.options.frameworks_python, pathlib.Path(__file__).with_name("recorded_program.py"), kind
            record = "env", "-C", self.folder, self.options.build / "opscope", "record", "--no_diagnosis"
            alone, *recorded = self.medians(program, (*record, "--skip=1000000", *program), (*record, *program))
            cells(title, f"{alone['step_seconds'] * 1e3:.2f} ms",
                  *(f"{run['ratio'] / alone['ratio'] - 1:+.1%}" for run in recorded))

    def gate(self):
        gate.measure(self.options.build / "opscope", self.folder)


def size_of(path):
    return path.stat().st_size / 1e6


def main():
    parts = ["tfprof", "json", "diagnosis", "cores", "sql", "ranks", "replay", "memory", "nsight", "names", "scaling",
             "window", "opening", "gate", "recorder"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default all); some need 7 GB of disk")
    parser.add_argument("--build", type=pathlib.Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tfprof", type=pathlib.Path, help="an unpacked ProfileProto; by default a simulated one")
    parser.add_argument("--trace", type=pathlib.Path, help="an unpacked PyTorch trace; by default a simulated one")
    parser.add_argument("--nsight", type=pathlib.Path, help="an export of Nsight Systems; by default a simulated one")
    parser.add_argument("--tf-python", default=sys.executable, help="a Python that has TensorFlow, for the real tfprof")
    parser.add_argument("--hta-python", help="a Python that has Holistic Trace Analysis")
    parser.add_argument("--frameworks-python", help="a Python that has PyTorch and JAX, for the recorder's cost")
    parser.add_argument("--perfetto", help="the path of Perfetto's trace_processor_shell")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each measurement (default 3)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")
    with tempfile.TemporaryDirectory(prefix="opscope-bench-") as folder:
        bench = Bench(options, pathlib.Path(folder))
        for part in options.parts or parts:
            getattr(bench, part)()


main()
