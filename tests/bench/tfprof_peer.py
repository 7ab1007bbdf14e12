"""Times the real tfprof on an unpacked ProfileProto: tfprof_peer.py PROFILE FOLDER. Needs TensorFlow.

Prints seconds and megabytes as JSON. What importing TensorFlow costs is left out of both.
"""
import json
import re
import sys
import time

from tensorflow.python.profiler import model_analyzer
from tensorflow.python.util import _pywrap_tfprof as tfprof


def resident_megabytes(key):
    with open("/proc/self/status") as file:
        return int(re.search(key + r":\s+(\d+)", file.read())[1]) * 1024 / 1e6


def query_seconds(view, output, **options):
    for kind in ("account_type", "start_name", "show_name"):
        options.setdefault(kind + "_regexes", [".*"])
    options.setdefault("select", ["micros"])
    options.update(order_by="micros", output=f"{output}:outfile={sys.argv[2]}/tfprof_out")
    encoded = model_analyzer._build_options(options).SerializeToString()
    began = time.perf_counter()
    tfprof.Profile(view.encode(), encoded)
    return time.perf_counter() - began


def main():
    imported = resident_megabytes("VmRSS")
    began = time.perf_counter()
    tfprof.ProfilerFromFile(sys.argv[1])
    result = {"load": time.perf_counter() - began}
    for view, options in (("op", {"select": ["micros", "occurrence"]}),
                          ("scope", {"max_depth": 30, "min_micros": 1000}),
                          ("code", {"show_name_regexes": ["seq2seq_attention.*"]})):
        result[view + "_first"] = query_seconds(view, "file", **options)
        result.setdefault("megabytes", resident_megabytes("VmHWM") - imported)
        result[view] = query_seconds(view, "file", **options)
    result["scope_step"] = query_seconds("scope", "file", max_depth=30, min_micros=1000, step=1)
    result["timeline"] = query_seconds("graph", "timeline", max_depth=10_000_000, step=0)
    print("\n" + json.dumps(result))


main()
