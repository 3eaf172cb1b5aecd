"""seconds from the command to the first finding of heddle check, with an empty and a filled cache"""

import shutil
from statistics import median

from benchmarks.support import Bench, BenchError, Subject, print_table, subjects


def first_finding(bench: Bench, subject: Subject, seed: int) -> float:
    search = bench.heddle("check", *subject.arguments("buggy"), "--fail-fast", "--seed", seed)
    if not search.report["findings"]:
        raise BenchError(f"nothing was found in {subject.name} with seed {seed}")
    return search.timing.seconds


def run(bench: Bench) -> None:
    times: dict[str, tuple[float, float]] = {}
    for subject in subjects():
        shutil.rmtree(bench.cache, ignore_errors=True)
        cold = first_finding(bench, subject, 1)
        times[subject.name] = cold, median(first_finding(bench, subject, seed + 1) for seed in range(bench.seeds))
    times["median"] = median(cold for cold, _ in times.values()), median(warm for _, warm in times.values())
    print_table(["subject", "cold", "warm"], [[name, f"{cold:.2f}", f"{warm:.2f}"] for name, (cold, warm) in times.items()])
