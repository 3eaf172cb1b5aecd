"""peak_memory.py STATUS MEGABYTES COMMAND...: the command exits with STATUS, and its processes stay below a total."""

import subprocess
import sys
import time
from pathlib import Path


def own_kilobytes(process: int) -> int:
    """With its children, and without the files that they map."""
    folder = Path(f"/proc/{process}")
    try:
        children = [int(child) for listing in folder.glob("task/*/children") for child in listing.read_text().split()]
        lines = (folder / "status").read_text().splitlines()
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "RssShmem")))
    return own + sum(map(own_kilobytes, children))


command = subprocess.Popen(sys.argv[3:])
peak = 0
while command.poll() is None:
    peak = max(peak, own_kilobytes(command.pid) >> 10)
    time.sleep(0.005)
print(f"exit status {command.returncode}, {peak} MB")
assert command.returncode == int(sys.argv[1]) and 0 < peak <= int(sys.argv[2])
