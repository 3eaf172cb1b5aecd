"""neighbours.py HEADER MANUAL REPORT...

Checks that the reports name each rule that the header marks, and hold a finding in the method below each mark.
"""

import json
import re
import sys
from pathlib import Path

# These need a class of their own, or cannot be made to fire at will: see batch.test, projects.test,
# weak_memory.test, test/model and the judge's tests.
TESTED_ELSEWHERE = {"batch", "unrepeatable", "calling-back", "set-up", "release", "own-handle", "early-end", "state",
                    "stale-result", "early-store", "create-option", "opaque-maker", "roles", "array",
                    "crossed-callbacks", "held-task", "long-teardown", "unsynchronised", "try-name",
                    "handle-state", "no-limit", "throwing-callback", "iteration",
                    "unlocked-setter", "sum-of-parts", "capacity-name", "sees-waiters", "handle-key"}


def main(header: str, manual: str, *reports: str) -> int:
    loaded = [json.loads(Path(report).read_text()) for report in reports]
    fired = {rule["name"] for report in loaded for rule in report["scope"]["rules"]}
    found = {method for report in loaded for finding in report["findings"] for method in finding["methods"]}
    marks = re.findall(r"// rule: (.*)\n(?: *template.*\n)?.*?([\w=+]+)\(", Path(header).read_text())
    marked = {rule for rules, _ in marks for rule in rules.split(", ")}
    switchable = Path(manual).read_text().split("## Rules")[1].split("### Always on")[0]
    listed = set(re.findall(r"^\| `([a-z-]+)` \|", switchable, re.MULTILINE))

    problems = [f"nothing was found in {method} ({rules})" for rules, method in marks if method not in found]
    problems += [f"{rule} did not fire" for rule in sorted(marked - fired)]
    problems += [f"{rule} is not both tested and listed" for rule in sorted(listed ^ (marked | TESTED_ELSEWHERE))]
    print("\n".join(problems))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
