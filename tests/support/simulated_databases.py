"""Writes a simulated run as Nsight Systems or rocprofv3 would store it.

Usage: simulated_databases.py nsight|rocpd FILE [STEPS [PROCESSES [PAGE_BYTES]]]

Only the columns that opscope reads are there. Every step of every process is the same, and lasts 1 ms.
"""

import json
import sqlite3
import sys

STEP_MICROS = 1000
FIRST_PID = 4000

# Times are in microseconds from the start of the step.
RANGES = [
    ("forward", 10, 400),
    ("aten::mm, seq = {step}, op_id = {step}1, sizes = [[64, 128], [128, 256]]", 20, 100),
    ("aten::relu, op_id = {step}2, sizes = [[64, 256]]", 110, 150),
    ("read back", 400, 900),
]
# A call without its runtime's prefix, its span, and the kind, name and span of the work that it launches.
CALLS = [
    ("LaunchKernel", 30, 40, "kernel", "ampere_sgemm_128x64_nn", 50, 250),
    ("LaunchKernel", 120, 130, "kernel", "void elementwise_kernel<relu>(float*)", 250, 300),
    ("MemcpyAsync", 410, 460, "copy", "", 420, 450),
    ("MemsetAsync", 470, 480, "fill", "", 490, 495),
    ("GraphLaunch", 500, 520, "graph", "", 530, 630),
    ("DeviceSynchronize", 540, 640, "wait", "", 541, 639),
]

WORK = "start, end, globalPid, deviceId, streamId, correlationId"
NSIGHT_TABLES = {
    "StringIds": "id INTEGER PRIMARY KEY, value",
    "PROCESSES": "globalPid, name",
    "ThreadNames": "globalTid, nameId",
    "TARGET_INFO_SESSION_START_TIME": "utcEpochNs",
    "TARGET_INFO_GPU": "id, name, totalMemory, computeMajor, computeMinor, smCount, maxWarpsPerSm, threadsPerWarp, "
                       "maxShmemPerSm",
    "TARGET_INFO_CUDA_DEVICE": "pid, cudaId, gpuId",
    "NVTX_EVENTS": "start, end, eventType, globalTid, text",
    "CUPTI_ACTIVITY_KIND_RUNTIME": "start, end, globalTid, nameId, correlationId",
    "CUPTI_ACTIVITY_KIND_KERNEL": f"{WORK}, demangledName, registersPerThread, staticSharedMemory, "
                                  "dynamicSharedMemory, gridX, gridY, gridZ, blockX, blockY, blockZ",
    "CUPTI_ACTIVITY_KIND_MEMCPY": f"{WORK}, bytes, copyKind, srcKind, dstKind",
    "CUPTI_ACTIVITY_KIND_MEMSET": f"{WORK}, bytes, memKind",
    "CUPTI_ACTIVITY_KIND_GRAPH_TRACE": f"{WORK}, graphId",
    "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION": f"{WORK}, syncType",
}
TIMED = "start, end, pid, event_id"
ROCPD_TABLES = {
    "rocpd_string": "id INTEGER PRIMARY KEY, string",
    "rocpd_info_process": "id, pid, command, environment",
    "rocpd_info_thread": "id, pid, tid, name",
    "rocpd_info_agent": "id, type, type_index, product_name, extdata",
    "rocpd_info_stream": "id",
    "rocpd_info_kernel_symbol": "id, display_name",
    "rocpd_event": "id INTEGER PRIMARY KEY, category_id, stack_id",
    "rocpd_region": f"{TIMED}, tid, name_id",
    "rocpd_kernel_dispatch": f"{TIMED}, agent_id, kernel_id, stream_id, grid_size_x, grid_size_y, grid_size_z, "
                             "workgroup_size_x, workgroup_size_y, workgroup_size_z",
    "rocpd_memory_copy": f"{TIMED}, name_id, dst_agent_id, src_agent_id, size, stream_id",
}


class Tables:
    def __init__(self, database, tables, suffix=""):
        self.database, self.suffix = database, suffix
        self.string_table = next(iter(tables))
        self.string_ids = {}
        for name, columns in tables.items():
            database.execute(f"CREATE TABLE {name}{suffix} ({columns})")

    def add(self, table, *values):
        marks = ", ".join("?" * len(values))
        return self.database.execute(f"INSERT INTO {table}{self.suffix} VALUES ({marks})", values).lastrowid

    def string(self, text):
        if text not in self.string_ids:
            self.string_ids[text] = self.add(self.string_table, None, text)
        return self.string_ids[text]


def nanos(step, *micros):
    return [((step + 1) * STEP_MICROS + each) * 1000 for each in micros]


def ranges_of(step):
    yield f"step {step}", nanos(step, 0, STEP_MICROS)
    for text, start, end in RANGES:
        yield text.format(step=step), nanos(step, start, end)


def calls_of(step):
    for number, (call, start, end, kind, name, work_start, work_end) in enumerate(CALLS):
        correlation = step * len(CALLS) + number + 1
        yield correlation, call, nanos(step, start, end), kind, name, nanos(step, work_start, work_end)


def write_nsight(database, steps, processes):
    push_pop, mark, device_to_host, pageable, device, context_sync, stream = 59, 34, 2, 0, 2, 4, 7
    tables = Tables(database, NSIGHT_TABLES)
    tables.add("TARGET_INFO_SESSION_START_TIME", 1_700_000_000 * 10**9)
    for gpu in range(processes):
        pid = FIRST_PID + gpu
        process, thread = pid << 24, pid << 24 | pid
        tables.add("PROCESSES", process, "python")
        tables.add("ThreadNames", thread, tables.string("trainer"))
        tables.add("TARGET_INFO_GPU", gpu, "NVIDIA A100-SXM4-40GB", 40 << 30, 8, 0, 108, 64, 32, 164 << 10)
        tables.add("TARGET_INFO_CUDA_DEVICE", pid, 0, gpu)
        for step in range(steps):
            tables.add("NVTX_EVENTS", *nanos(step, 950), None, mark, thread, "logged")
            for text, span in ranges_of(step):
                tables.add("NVTX_EVENTS", *span, push_pop, thread, text)
            for correlation, call, span, kind, name, work_span in calls_of(step):
                call_name = tables.string(f"cuda{call}_v7000")
                tables.add("CUPTI_ACTIVITY_KIND_RUNTIME", *span, thread, call_name, correlation)
                table, *own = {
                    "kernel": ("KERNEL", tables.string(name), 32, 1024, 0, 216, 1, 1, 256, 1, 1),
                    "copy": ("MEMCPY", 4096, device_to_host, device, pageable),
                    "fill": ("MEMSET", 512, device),
                    "graph": ("GRAPH_TRACE", 3),
                    "wait": ("SYNCHRONIZATION", context_sync),
                }[kind]
                tables.add("CUPTI_ACTIVITY_KIND_" + table, *work_span, process, 0, stream, correlation, *own)


def write_rocpd(database, steps, processes):
    cpu_agent, gpu_agent, stream = 0, 1, 1
    for rank in range(processes):
        pid = FIRST_PID + rank
        tables = Tables(database, ROCPD_TABLES, f"_0000{pid}_simulated")
        environment = {"RANK": str(rank), "WORLD_SIZE": str(processes)}
        tables.add("rocpd_info_process", pid, pid, "/usr/bin/python train.py", json.dumps(environment))
        tables.add("rocpd_info_thread", pid, pid, pid, "trainer")
        tables.add("rocpd_info_agent", cpu_agent, "CPU", 0, "A CPU", "{}")
        tables.add("rocpd_info_agent", gpu_agent, "GPU", 0, "AMD Instinct MI300X", '{"cu_count": 304}')
        tables.add("rocpd_info_stream", stream)
        for name in {call[4] for call in CALLS if call[3] == "kernel"}:
            tables.add("rocpd_info_kernel_symbol", tables.string(name), name)

        def event(category, stack):
            return tables.add("rocpd_event", None, tables.string(category), stack)

        for step in range(steps):
            for text, span in ranges_of(step):
                tables.add("rocpd_region", *span, pid, event("MARKER_CORE_RANGE_API", 0), pid, tables.string(text))
            for stack, call, span, kind, name, work_span in calls_of(step):
                if kind in ("fill", "graph"):
                    continue
                call_name = tables.string("hip" + call)
                tables.add("rocpd_region", *span, pid, event("HIP_RUNTIME_API", stack), pid, call_name)
                if kind == "kernel":
                    tables.add("rocpd_kernel_dispatch", *work_span, pid, event("KERNEL_DISPATCH", stack), gpu_agent,
                               tables.string(name), stream, 216 * 256, 1, 1, 256, 1, 1)
                elif kind == "copy":
                    tables.add("rocpd_memory_copy", *work_span, pid, event("MEMORY_COPY", stack),
                               tables.string("MEMORY_COPY_DEVICE_TO_HOST"), cpu_agent, gpu_agent, 4096, stream)


def write(kind, path, steps=3, processes=1, page_bytes=512):
    database = sqlite3.connect(path)
    database.execute(f"PRAGMA page_size = {page_bytes}")
    {"nsight": write_nsight, "rocpd": write_rocpd}[kind](database, steps, processes)
    database.commit()
    database.close()


if __name__ == "__main__":
    write(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
