"""memory.py FEW MANY COMMAND...: a search of MANY executions needs hardly more memory than one of FEW."""

import os
import subprocess
import sys
import time
from pathlib import Path

KILOBYTES_OF_GROWTH = 16 << 10
KILOBYTES_OF_WORKER = 24 << 10


def worker_peaks(driver: int) -> list[int]:
    peaks = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            fields = dict(line.split(":\t", 1) for line in status.read_text().splitlines() if ":\t" in line)
            if int(fields["PPid"]) == driver and fields["Name"] in ("racy", "harness"):
                peaks.append(int(fields["VmHWM"].split()[0]))
        except (OSError, KeyError):
            continue
    return peaks


def peaks(executions: str) -> tuple[int, int]:
    driver = subprocess.Popen([*sys.argv[3:], "--jobs", "1", "--executions", executions], stdout=subprocess.DEVNULL)
    worker = 0
    while (ended := os.wait4(driver.pid, os.WNOHANG))[0] == 0:
        worker = max([worker, *worker_peaks(driver.pid)])
        time.sleep(0.05)
    assert os.waitstatus_to_exitcode(ended[1]) in (0, 1)
    return ended[2].ru_maxrss, worker


peaks(sys.argv[1])  # Compiling needs more than any search.
(short, _), (long, worker) = peaks(sys.argv[1]), peaks(sys.argv[2])
print(f"driver: {short} kB, then {long} kB; worker: {worker} kB")
assert long < short + KILOBYTES_OF_GROWTH and 0 < worker < KILOBYTES_OF_WORKER
