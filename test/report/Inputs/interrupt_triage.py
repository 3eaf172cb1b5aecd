"""interrupt_triage.py SIGNAL COMMAND...: signals a job of one worker as it starts a second, to look into a failure."""

import signal
import subprocess
import sys
import time
from pathlib import Path


def has_two_workers(driver: int) -> bool:
    try:
        children = Path(f"/proc/{driver}/task/{driver}/children").read_text().split()
        return sum(b"HEDDLE_WORKER=" in Path(f"/proc/{child}/environ").read_bytes() for child in children) > 1
    except OSError:
        return False


job = subprocess.Popen(sys.argv[2:])
while job.poll() is None and not has_two_workers(job.pid):
    time.sleep(0.001)
job.send_signal(signal.Signals[sys.argv[1]])
sys.exit(job.wait())
