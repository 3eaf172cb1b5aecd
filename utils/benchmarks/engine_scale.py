"""time and memory per event, as the threads and the length of one execution grow"""

import sys

from .engine_speed import build
from .support import Bench, print_table

EVENTS_PER_CALL = 5  # A lock and four accesses.
EVENTS_PER_ROW = 50_000_000
SHAPES = [(10, 10**6), (100, 10**6), (1000, 10**6), (10, 10**7), (10, 10**8)]
# The largest process of a tree, which is the worker once it outgrows the driver.
PEAK = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")


def run(bench: Bench) -> None:
    program = build(bench, bench.bin / "heddle-cc", "ledger")
    rows = []
    for threads, events in SHAPES:
        executions = max(EVENTS_PER_ROW // events, 1)
        words = ["run", program, "--strategy", "random", "--executions", executions, "--jobs", 1,
                 "--", threads, events // threads // EVENTS_PER_CALL]
        timing = bench.execute(sys.executable, "-c", PEAK, bench.bin / "heddle", *words)
        megabytes = int(timing.output) / 1024
        rows.append([f"{threads:,}", f"{events:,}", f"{timing.cpu_seconds * 1e9 / events / executions:.0f}",
                     f"{megabytes:.0f}", f"{megabytes * 2**20 / events:.1f}"])
    print_table(["threads", "events", "ns per event", "peak MB", "bytes per event"], rows)
