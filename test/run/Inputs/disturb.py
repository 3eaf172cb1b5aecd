"""disturb.py HOW HEDDLE: disturbs a search of ./racy, and checks what is left."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

how, heddle = sys.argv[1:]
chance = random.Random(1)


def start(*options: str) -> subprocess.Popen[str]:
    Path("report.json").unlink(missing_ok=True)
    command = [heddle, "run", "./racy", "--jobs", "2", "--json", "report.json", *options, "--", "8"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def workers_of(driver: subprocess.Popen[str]) -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(status.read_text().rpartition(")")[2].split()[1]) == driver.pid:
                found.append(int(status.parent.name))
        except OSError:
            continue
    return found


def is_running(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def report() -> Any:
    result = json.loads(Path("report.json").read_text())
    del result["stats"]["search_seconds"], result["stats"]["build_seconds"]
    return result


def await_finding(driver: subprocess.Popen[str]) -> None:
    assert driver.stdout and any(line.startswith("  replay") for line in driver.stdout)


def kill_workers() -> None:
    options = ("--executions", "10000", "--strategy", "random")
    start(*options).communicate()
    undisturbed = report()
    driver = start(*options)
    killed = 0
    while driver.poll() is None and killed < 4:
        time.sleep(chance.uniform(0.002, 0.02))
        for worker in workers_of(driver)[:1]:
            try:
                os.kill(worker, signal.SIGKILL)
                killed += 1
            except ProcessLookupError:
                continue
    driver.communicate()
    assert killed > 0 and driver.returncode == 1 and report() == undisturbed


def interrupt() -> None:
    for delay in (0, 0.003, 0.02, 0.1):
        driver = start("--time", "1h")
        await_finding(driver)
        time.sleep(delay)
        workers = workers_of(driver)
        driver.send_signal(signal.SIGINT)
        driver.communicate()
        assert driver.returncode == 1 and report()["interrupted"] and not any(map(is_running, workers))
        assert all(Path(finding["schedule"]).exists() for finding in report()["findings"])


def kill_driver() -> None:
    driver = start("--time", "1h")
    await_finding(driver)
    workers = workers_of(driver)
    driver.kill()
    driver.wait()
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert workers and not any(map(is_running, workers))


{"kill-workers": kill_workers, "interrupt": interrupt, "kill-driver": kill_driver}[how]()
