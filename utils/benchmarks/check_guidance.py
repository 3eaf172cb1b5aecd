"""executions until heddle check finds the fault, guided and with blind random tests of the same sizes"""

from statistics import geometric_mean, median

from benchmarks.support import Bench, Subject, print_table, subjects

MOST_EXECUTIONS = 500_000


def executions_needed(bench: Bench, subject: Subject, how: str, seed: int) -> int:
    """Probes and serial orders count; shrinking the finding does not. A miss counts as the whole budget."""
    ignored = [] if "data-race" in subject.label["kinds"] else ["--ignore", "data-race"]
    search = bench.heddle(
        "check", *subject.arguments("buggy"), "--generate", how, "--fail-fast", *ignored,
        "--executions", MOST_EXECUTIONS, "--jobs", 1, "--seed", seed,
    )
    return int(search.stats["executions"])


def run(bench: Bench) -> None:
    rows, ratios = [], []
    for subject in subjects():
        guided, blind = (
            median(executions_needed(bench, subject, how, seed + 1) for seed in range(bench.seeds))
            for how in ("guided", "blind")
        )
        ratios.append(blind / guided)
        rows.append([subject.name, f"{guided:,.0f}", f"{blind:,.0f}", f"{ratios[-1]:.1f}"])
    print_table(["subject", "guided", "blind", "ratio"], rows)
    print(f"geometric mean {geometric_mean(ratios):.1f}, from {min(ratios):.1f} to {max(ratios):.1f}")
