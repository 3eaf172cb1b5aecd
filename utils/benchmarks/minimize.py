"""what heddle minimize leaves of stress tests of 100 threads by 100 calls, with guided and unguided replay"""

from pathlib import Path
from statistics import median

from benchmarks.support import ROOT, Bench, BenchError, Json, Subject, print_table, subjects

THREADS = 100
CALLS = 100
REPLAYS = ("guided", "unguided")


def failure(bench: Bench, program: Path, subject: Subject) -> Json | None:
    ignored = [] if subject.label["kinds"] == ["data-race"] else ["--ignore", "data-race"]
    search = bench.heddle("run", program, "--fail-fast", "--time", "20s", *ignored, rest=[subject.name, THREADS, CALLS])
    return next(iter(search.report["findings"]), None)


def run(bench: Bench) -> None:
    program = bench.folder / "stress"
    bench.execute(bench.bin / "heddle-c++", "-O1", "-std=c++17", ROOT / "test/subjects/stress.cpp", "-o", program)
    rows = []
    seconds: dict[str, list[float]] = {replay: [] for replay in REPLAYS}
    for subject in subjects():
        large = failure(bench, program, subject)
        if large is None:
            raise BenchError(f"the stress test of {subject.name} did not fail")
        row = [subject.name, large["kind"]]
        for replay in REPLAYS:
            words = [large["schedule"], subject.header("buggy"), "--class", subject.label["class"]]
            small = bench.heddle("minimize", *words, *subject.label["options"], "--replay", replay, "--time", "60s")
            finding = next(iter(small.report["findings"]), None)
            seconds[replay].append(small.stats["search_seconds"])
            size = f"{finding['threads']} x {finding['calls']}" if finding else "none"
            at_once = f"{small.stats['failing_at_once']}/{small.stats['failing_tests']}"
            row += [size, at_once, str(small.stats["executions"]), f"{seconds[replay][-1]:.2f}"]
        rows.append(row)
    rows.append(["median", "", *(cell for replay in REPLAYS for cell in ("", "", "", f"{median(seconds[replay]):.2f}"))])
    print("Each result is threads x calls in all. Seconds leave out compilation.")
    print("At once: of the smaller tests that still failed, those that did so in their first execution.")
    print_table(["subject", "failure", *(cell for replay in REPLAYS for cell in (replay, "at once", "executions", "s"))], rows)
