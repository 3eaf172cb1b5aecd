"""executions per CPU-second of heddle check on a small locked class, against native threads"""

import re
import subprocess
import time
from pathlib import Path

from benchmarks.support import PROGRAMS, Bench, BenchError, print_table, subjects

NATIVE_LOOPS = 20_000
SECONDS = 5


def worker_peaks(driver: int) -> list[int]:
    """The peak resident size, in KB, of each process that the driver has started."""
    peaks = []
    for task in Path(f"/proc/{driver}/task").iterdir():
        for child in (task / "children").read_text().split():
            found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{child}/status").read_text())
            peaks += [int(found[1])] if found else []
    return peaks


def worker_megabytes(bench: Bench, arguments: list[object]) -> float:
    command = [str(word) for word in [bench.bin / "heddle", "check", *arguments, "--time", f"{SECONDS}s"]]
    with subprocess.Popen(command, cwd=bench.folder, env=bench.environment(), stdout=subprocess.DEVNULL) as driver:
        time.sleep(SECONDS - 0.5)
        peaks = worker_peaks(driver.pid)
    if not peaks:
        raise BenchError("heddle check had no workers")
    return max(peaks) / 1024


def run(bench: Bench) -> None:
    gauge = next(subject for subject in subjects() if subject.name == "gauge")
    include = f"-I{gauge.header('fixed').parent}"
    bench.execute("c++", "-O2", "-pthread", include, PROGRAMS / "native_gauge.cpp", "-o", "native")
    native = NATIVE_LOOPS / bench.execute(bench.folder / "native", NATIVE_LOOPS).cpu_seconds

    bench.heddle("check", *gauge.arguments("fixed"), "--executions", 1000)  # Fills the cache.
    search = bench.heddle("check", *gauge.arguments("fixed"), "--time", f"{SECONDS}s")
    rate = search.stats["executions"] / search.timing.cpu_seconds
    print_table(
        ["", "executions per CPU-second"],
        [["native, 2 threads of 2 calls", f"{native:,.0f}"], ["heddle check, driver included", f"{rate:,.0f}"]],
    )
    print(f"{rate / native:.1f} times native; {worker_megabytes(bench, gauge.arguments('fixed')):.0f} MB a worker")
