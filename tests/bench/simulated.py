"""Writes simulated PyTorch traces that are large along one axis."""
import json

OP = ',{"ph":"X","cat":"cpu_op","name":"%s","pid":1,"tid":1,"ts":%d,"dur":%d}\n'


def write_trace(path, events):
    with open(path, "w") as out:
        out.write('{"traceEvents":[{}')
        out.writelines(events)
        out.write("]}")
    return path


def distinct_names(path, count):
    return write_trace(path, (OP % (f"custom::op_{n}", 20 * n, 10) for n in range(count)))


def many_steps(path, count):
    """Each step has ten ops."""
    marker = OP.replace("cpu_op", "user_annotation")

    def events():
        for step in range(count):
            yield marker % (f"ProfilerStep#{step}", 500 * step, 490)
            yield from (OP % (f"aten::op{n}", 500 * step + 10 + 40 * n, 30) for n in range(10))
    return write_trace(path, events())


def allocations(path, count):
    """Each of 100 ops takes 100 blocks at a time, and each block lives for the next 2,000 allocations."""
    event = ',{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":%d,"args":{"Addr":%d,"Bytes":%d}}\n'

    def events():
        for n in range(count):
            size = 512 + n % 2000
            if n % 100 == 0:
                yield OP % (f"op{n // 100 % 100}", n, 100)
            if n >= 2000:
                yield event % (n, n % 2000, -size)
            yield event % (n, n % 2000, size)
    return write_trace(path, events())


def job(folder, trace, rank_count, collective_count=400):
    """Each rank is a copy of the trace, with collectives added after it, to which one rank comes late."""
    folder.mkdir()
    events = trace.read_bytes().partition(b'"traceEvents": [')[2].rpartition(b"]")[0]
    end = max(event.get("ts", 0) + event.get("dur", 0) for event in json.loads(b"[" + events + b"]"))
    kernel = {"ph": "X", "cat": "kernel", "name": "ncclDevKernel_AllReduce", "pid": 0, "tid": 20, "args": {
        "device": 0, "Collective name": "allreduce", "In msg nelems": 1 << 20, "dtype": "Float",
        "Group size": rank_count, "Process Group Name": "0"}}
    for rank in range(rank_count):
        late = 200 if rank == 7 else rank % 5
        calls = [{**kernel, "ts": end + 1000 * call + late, "dur": 300 - late} for call in range(collective_count)]
        header = json.dumps({"distributedInfo": {"rank": rank, "world_size": rank_count}})[:-1]
        (folder / f"rank{rank}.json").write_bytes(
            f'{header},"traceEvents":['.encode() + events + b"," + json.dumps(calls)[1:].encode() + b"}")
    return folder
