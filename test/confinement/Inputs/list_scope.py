"""list_scope.py REPORT: a line for each method that was called or skipped."""

import json
import sys
from pathlib import Path

scope = json.loads(Path(sys.argv[1]).read_text())["scope"]
for method in scope["methods"]:
    print("called", method)
for skipped in scope["skipped"]:
    print(f"skipped {skipped['method']}: {skipped['reason']}")
