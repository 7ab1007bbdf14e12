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

JSON_LOAD = ("import json, sys, time; t = time.perf_counter(); d = json.load(open(sys.argv[1])); "
             "print(json.dumps({'seconds': time.perf_counter() - t}), flush=True); import os; os._exit(0)")


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.tools = options.build / "tests"

    def measure(self, *command):
        """Wall time and peak memory of one process, overlaid with the JSON on the last line that it prints."""
        with tempfile.TemporaryFile(dir=self.folder) as out:
            began = time.perf_counter()
            child = subprocess.Popen([str(word) for word in command], stdout=out, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            figures = {"seconds": time.perf_counter() - began, "megabytes": usage.ru_maxrss * 1024 / 1e6}
            if child.returncode != 0:
                sys.exit(f"bench: {' '.join(map(str, command))} ended with status {child.returncode}")
            out.seek(0)
            last = out.read().splitlines()[-1:]
        return {**figures, **(json.loads(last[0]) if last and last[0].startswith(b"{") else {})}

    def medians(self, *commands):
        """The commands take turns, so that a slow spell of the machine falls on all of them."""
        rounds = [[self.measure(*command) for command in commands] for _ in range(self.options.repeat)]
        return [{key: statistics.median(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds)]

    def report(self, path):
        return self.options.build / "opscope", "op", path, "-order_by", "micros"

    def generated(self, kind, size):
        path = self.folder / f"{kind}_{size}"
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
        clean, loaded, walked, from_gzip, from_damaged = self.medians(
            self.report(trace), (sys.executable, "-c", JSON_LOAD, trace), (self.tools / "bench_model", "walk", trace),
            self.report(packed), self.report(damaged))
        table(f"{trace.name}, {size_of(trace):.0f} MB, {events:,} events", "opscope", "Other", "Other / opscope")
        row("Start to op report, against `json.load`", clean["seconds"], loaded["seconds"])
        row("The same, against one simdjson walk", clean["seconds"], walked["seconds"])
        row("The same, against itself on the gzipped file", clean["seconds"], from_gzip["seconds"])
        row("The same, against itself with 1 event in 10,000 damaged", clean["seconds"], from_damaged["seconds"])
        row("Peak memory, against `json.load`", clean["megabytes"], loaded["megabytes"], "MB")
        row("Peak memory, against the file's size", clean["megabytes"], size_of(trace), "MB")

    def diagnosis(self):
        once, twice = self.medians(*((self.tools / "bench_model", "diagnosis", self.generated("torch", size))
                                     for size in (500, 1000)))
        table("Simulated GPU trace", "500 MB", "Over its load", "1,000 MB over 500 MB")
        for title, key in (("Load", "load"), ("Wall time", "wall"), ("A what-if", "what_if"),
                           ("The summary, after wall time", "summary")):
            cells(title, amount(once[key], "s"), f"{once[key] / once['load']:.2f}", f"{twice[key] / once[key]:.2f}")

    def simulated_job(self, rank_count, megabytes):
        """Each rank is one simulated trace, with 400 collectives added after it, to which one rank comes late."""
        folder = self.folder / "job"
        folder.mkdir()
        events = self.generated("torch", megabytes).read_bytes().partition(b"[")[2].rpartition(b"]")[0]
        last = json.loads(b"[" + events + b"]")[-1]["ts"]
        kernel = {"ph": "X", "cat": "kernel", "name": "ncclDevKernel_AllReduce", "pid": 0, "tid": 20, "args": {
            "device": 0, "Collective name": "allreduce", "In msg nelems": 1 << 20, "dtype": "Float",
            "Group size": rank_count, "Process Group Name": "0"}}
        for rank in range(rank_count):
            late = 200 if rank == 7 else rank % 5
            calls = [{**kernel, "ts": last + 1000 * call + late, "dur": 300 - late} for call in range(400)]
            header = json.dumps({"distributedInfo": {"rank": rank, "world_size": rank_count}})[:-1]
            (folder / f"rank{rank}.json").write_bytes(
                f'{header},"traceEvents":['.encode() + events + b"," + json.dumps(calls)[1:].encode() + b"}")
        return folder

    def ranks(self):
        job, views = self.simulated_job(256, 20), ("ranks", "collectives", "kernels")
        megabytes = sum(size_of(path) for path in job.iterdir())
        big, *reduced = self.medians(self.report(self.generated("torch", 500)),
                                     *((self.options.build / "opscope", view, job) for view in views))
        seconds_per_megabyte = big["seconds"] / size_of(self.generated("torch", 500))
        table(f"256 simulated ranks, {megabytes:,.0f} MB", "Time", "Per byte, over one file of 500 MB", "Peak memory")
        for view, run in zip(views, reduced):
            cells(f"`{view}`", amount(run["seconds"], "s"), f"{run['seconds'] / megabytes / seconds_per_megabyte:.1f}",
                  amount(run["megabytes"], "MB"))
        shutil.rmtree(job)

    def simulated_allocations(self, count):
        """Each of 100 ops takes 100 blocks at a time, and each block lives for the next 2,000 allocations."""
        path = self.folder / "allocations.json"
        event = ',{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":%d,"args":{"Addr":%d,"Bytes":%d}}\n'
        op = ',{"ph":"X","cat":"cpu_op","name":"op%d","pid":1,"tid":1,"ts":%d,"dur":100}\n'
        with open(path, "w") as out:
            out.write('{"traceEvents":[{}')
            for first in range(0, count, 100):
                out.write(op % (first // 100 % 100, first))
                for n in range(first, first + 100):
                    size = 512 + n % 2000
                    out.write((event % (n, n % 2000, -size) if n >= 2000 else "") + event % (n, n % 2000, size))
            out.write("]}")
        return path

    def memory(self):
        path, program, moves = self.simulated_allocations(10_000_000), self.options.build / "opscope", 1000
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

    def scaling(self):
        table("Simulated input", "Once", "Ten times", "Ratio")
        for kind, size, unit in (("tfprof", 109_000, "ops"), ("torch", 500, "MB"), ("xspace", 100, "MB")):
            large = self.generated(kind, 10 * size)
            once, tenfold = self.medians(self.report(self.generated(kind, size)), self.report(large))
            row(f"{kind}, {size:,} {unit}: time", once["seconds"], tenfold["seconds"])
            row(f"{kind}, {size:,} {unit}: memory", once["megabytes"], tenfold["megabytes"], "MB")
            large.unlink()

    def window(self):
        few, many = self.medians(*((self.tools / "bench_window", "frames", count) for count in (100_000, 10_000_000)))
        table("Timeline frame, 32 simulated lanes", "100,000 slices", "10M slices", "Ratio")
        row("Zoomed out", few["zoomed_out"], many["zoomed_out"])
        row(f"Zoomed in, with labels and {many['arrows']:.0f} arrows", few["zoomed_in"], many["zoomed_in"])
        table("Longest stall of the GUI thread", "Loading", "Switching tabs", "Typing", "Sorting")
        for path in (self.profile(), self.trace(), self.generated("tfprof", 1_090_000)):
            stalls = self.medians((self.tools / "bench_window", "stalls", path))[0]
            cells(path.name, *(amount(stalls[use], "s") for use in ("loading", "switching", "typing", "sorting")))


def size_of(path):
    return path.stat().st_size / 1e6


def amount(value, unit):
    if unit != "s":
        return f"{value:,.0f} {unit}"
    return f"{value:.2f} s" if value >= 0.2 else f"{value * 1000:.1f} ms"


def cells(*texts):
    print("| " + " | ".join(texts) + " |", flush=True)


def table(*headings):
    print()
    cells(*headings)
    cells("---", *["---:"] * (len(headings) - 1))


def row(title, ours, other, unit="s"):
    cells(title, amount(ours, unit), *((amount(other, unit), f"{other / ours:.2f}") if other else ("skipped", "")))


def main():
    parts = ["tfprof", "json", "diagnosis", "ranks", "memory", "nsight", "scaling", "window"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default all); some need 7 GB of disk")
    parser.add_argument("--build", type=pathlib.Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tfprof", type=pathlib.Path, help="an unpacked ProfileProto; by default a simulated one")
    parser.add_argument("--trace", type=pathlib.Path, help="an unpacked PyTorch trace; by default a simulated one")
    parser.add_argument("--nsight", type=pathlib.Path, help="an export of Nsight Systems; by default a simulated one")
    parser.add_argument("--tf-python", default=sys.executable, help="a Python that has TensorFlow, for the real tfprof")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each measurement (default 3)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")
    with tempfile.TemporaryDirectory(prefix="opscope-bench-") as folder:
        bench = Bench(options, pathlib.Path(folder))
        for part in options.parts or parts:
            getattr(bench, part)()


main()
