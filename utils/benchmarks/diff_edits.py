"""heddle diff after harmless edits to a share of the methods, with and without a fault among them"""

import math
import re
from pathlib import Path
from statistics import median

from benchmarks.support import Bench, Run, Subject, print_table, subjects

SHARES = (25, 50, 100)
QUIET_EXECUTIONS = 50_000
METHOD_START = re.compile(r"^  (?:[\w:<>]+ )+\w+\(.*?\)(?: const)? \{", re.MULTILINE)
# New instructions, which the filter has to look at, and no new behaviour.
HARMLESS_EDIT = " for (volatile int turn = 0; turn < 2; turn = turn + 1) { static thread_local int calls; ++calls; }"


def edited(bench: Bench, subject: Subject, version: str, share: int) -> Path:
    text = subject.header(version).read_text()
    public, private = text.split(" private:")
    count = math.ceil(len(METHOD_START.findall(public)) * share / 100)
    folder = bench.folder / f"{subject.name}-{version}-{share}"
    folder.mkdir()
    public = METHOD_START.sub(lambda start: start[0] + HARMLESS_EDIT, public, count=count)
    (folder / subject.label["header"]).write_text(f"{public} private:{private}")
    return folder


def diff(bench: Bench, subject: Subject, new: Path, *options: object) -> Run:
    old = subject.header("fixed").parent
    return bench.heddle("diff", subject.label["header"], *subject.class_options(), "--old", old, "--new", new, *options)


def run(bench: Bench) -> None:
    rows = []
    for share in SHARES:
        alarms, tests, checks, seconds = 0, 0, 0, []
        for subject in subjects():
            quiet = diff(bench, subject, edited(bench, subject, "fixed", share), "--executions", QUIET_EXECUTIONS)
            alarms += len(quiet.report["findings"])
            tests += quiet.stats["tests"]
            checks += quiet.stats.get("behavioural_checks", 0)
            faulty = diff(bench, subject, edited(bench, subject, "buggy", share), "--fail-fast")
            if [finding["kind"] for finding in faulty.report["findings"]] == ["difference"]:
                seconds.append(faulty.stats["search_seconds"])
        found = f"{len(seconds)} of {len(subjects())}"
        rows.append([f"{share} %", str(alarms), found, f"{median(seconds or [math.nan]):.2f}", f"{tests / max(checks, 1):.1f}"])
    print_table(["methods edited", "false alarms", "faults found", "median seconds", "tests per check"], rows)
