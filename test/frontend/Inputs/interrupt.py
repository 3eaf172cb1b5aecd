"""Presses Ctrl-C at each stage of a `heddle check` that has to compile, and checks what is left."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable

cache = Path("cache/harnesses")


def has_handler(process: int) -> bool:
    caught = Path(f"/proc/{process}/status").read_text().partition("SigCgt:")[2].split()[0]
    return bool(int(caught, 16) >> (signal.SIGINT - 1) & 1)


def cache_has(name: str) -> Callable[[int], bool]:
    return lambda _: any(cache.glob(f"*/{name}"))


for has_come in has_handler, *map(cache_has, ("prelude.h.log", "prelude.pch", "*.cpp.log", "harness.o", "manifest")):
    shutil.rmtree(cache, ignore_errors=True)
    Path("report.json").unlink(missing_ok=True)
    driver = subprocess.Popen([*sys.argv[1:], "--time", "1h", "--json", "report.json"], start_new_session=True,
                              env={**os.environ, "HEDDLE_CACHE_DIR": "cache"}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True)
    # A stage that was too short to be seen is over once the manifest is there.
    while driver.poll() is None and not has_come(driver.pid) and not cache_has("manifest")(driver.pid):
        time.sleep(0.001)
    os.killpg(driver.pid, signal.SIGINT)  # As a terminal does, so the compiler gets it too.
    output = driver.communicate()[0]
    assert driver.returncode == 2 and "interrupted" in output, (driver.returncode, output)
    assert json.loads(Path("report.json").read_text())["interrupted"]
    assert all((entry / "manifest").exists() for entry in cache.glob("*")), "an unfinished entry is left"
