"""the time that heddle regress takes for the impact set of a long trace, and of one ten times as long"""

from benchmarks.support import PROGRAMS, Bench, print_table

EVENTS_OF_A_ROUND = 20


def run(bench: Bench) -> None:
    for name, flag in (("old", "-USPLIT"), ("new", "-DSPLIT")):
        bench.execute(bench.bin / "heddle-c++", "-O1", flag, PROGRAMS / "long_trace.cpp", "-o", name)
    rows = []
    for events in (600_000, 6_000_000):
        stats = bench.heddle("regress", "--old", "old", "--new", "new", "--executions", 2, "--jobs", 1,
                             rest=[events // EVENTS_OF_A_ROUND]).stats
        seconds = stats["impact_seconds"]
        rows.append([f"{stats['trace_events']:,}", f"{seconds:.3f}", f"{1e9 * seconds / stats['trace_events']:.0f}"])
    print_table(["events", "seconds, both traces", "ns an event"], rows)
