"""what each pruning strategy saves heddle reproduce: tests explored, and search time"""

from statistics import mean, median

from benchmarks.support import Bench, Subject, print_table, subjects

STRATEGIES = ["exception", "stack", "redundant", "interfere", "interleave"]
SETTINGS: dict[str, list[str]] = {
    "none": ["--prune", "none", "--no-rank"],
    **{name: ["--prune", name, "--no-rank"] for name in STRATEGIES},
    "all": ["--no-rank"],
    "all, ranked": [],
}


def measure(bench: Bench, subject: Subject, flags: list[str]) -> list[tuple[bool, int, float]]:
    """For each seed: whether it was reproduced, the tests, and the seconds."""
    runs = [
        bench.heddle("reproduce", *subject.arguments("buggy"), "--stack", subject.folder / "stack.txt", *flags,
                     "--seed", seed, "--time", "5s")
        for seed in range(1, bench.seeds + 1)
    ]
    return [(run.timing.status == 0, run.stats["tests"], run.stats["search_seconds"]) for run in runs]


def run(bench: Bench) -> None:
    stacked = [subject for subject in subjects() if (subject.folder / "stack.txt").exists()]
    rows = []
    for name, flags in SETTINGS.items():
        results = [measure(bench, subject, flags) for subject in stacked]
        reproduced, tests, seconds = zip(*(result for of_subject in results for result in of_subject))
        each = [f"{mean(result[1] for result in of_subject):.0f}" for of_subject in results]
        rows.append([name, *each, f"{mean(tests):.1f}", f"{median(seconds):.3f}", f"{sum(reproduced)}/{len(reproduced)}"])
    print_table(["pruning", *(subject.name for subject in stacked), "mean tests", "median s", "reproduced"], rows)
