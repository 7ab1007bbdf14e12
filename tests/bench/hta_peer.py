"""Times Holistic Trace Analysis on a PyTorch trace: hta_peer.py TRACE.json.

Prints seconds as JSON. What importing it costs is left out.
"""
import json
import os
import sys
import time

from hta.trace_analysis import TraceAnalysis


def main():
    began = time.perf_counter()
    analysis = TraceAnalysis(trace_files={0: sys.argv[1]}, trace_dir=os.path.dirname(sys.argv[1]))
    analysis.get_temporal_breakdown(visualize=False)
    analysis.get_gpu_kernel_breakdown(visualize=False)
    analysis.get_idle_time_breakdown(visualize=False)
    print("\n" + json.dumps({"seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
