"""Prints `N passed, N failed` for lit's JSON results. A test that did not run counts as failed."""

import json
import sys
from pathlib import Path

codes = [test["code"] for test in json.loads(Path(sys.argv[1]).read_text())["tests"] if test["code"] != "EXCLUDED"]
passed = codes.count("PASS")
print(f"{passed} passed, {len(codes) - passed} failed")
