"""weakens one memory order at a time in correct lock-free classes, and compares the verdicts with GenMC's"""

import fnmatch
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.mutants import order_mutants_of
from benchmarks.support import PROGRAMS, Bench, BenchError, print_table

CLASSES = PROGRAMS / "lock_free"
EXECUTIONS = 100_000
COLUMNS = ("faulty", "faulty, run fails", "faulty, check fails", "correct", "correct, run fails", "correct, check fails", "unjudged")


def verdicts_on(bench: Bench, text: str, options: list[str]) -> dict[str, bool]:
    """Whether `run` finds something in the closed test, and whether `check` does in the class."""
    header, program = bench.folder / "subject.h", bench.folder / "closed_test"
    header.write_text(text)
    bench.execute(bench.bin / "heddle-c++", "-std=c++17", "-O1", "-include", header, CLASSES / "closed_test.cpp", "-o", program)
    budget = ["--executions", EXECUTIONS, "--jobs", 1, "--fail-fast"]
    return {"run": bool(bench.heddle("run", program, *budget).report["findings"]),
            "check": bool(bench.heddle("check", header, "--class", "Subject", *options, *budget).report["findings"])}


def run(bench: Bench) -> None:
    counts: dict[str, Counter[str]] = {}
    for name, keys in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        text, options = (CLASSES / f"{name}.h").read_text(), keys.get("options", [])
        mutants = [mutant for mutant in order_mutants_of(text) if fnmatch.fnmatchcase(f"{name}:{mutant.name}", f"{bench.only}*")]
        if mutants and any(verdicts_on(bench, text, options).values()):
            raise BenchError(f"{name} has a finding without any mutation")
        for mutant in mutants:
            label = next((label for label in ("correct", "unjudged") if mutant.name in keys.get(label, [])), "faulty")
            jobs = [job for job, finds in verdicts_on(bench, mutant.text, options).items() if finds]
            print(f"{label:8} {name + ':' + mutant.name:48} line {mutant.line:<4} {' '.join(jobs)}".rstrip(), flush=True)
            counts.setdefault(name, Counter()).update([label, *(f"{label}, {job} fails" for job in jobs)])
    if not counts:
        raise BenchError(f"no mutant's name matches {bench.only}")
    counts["all"] = sum(counts.values(), Counter[str]())
    print()
    print_table(["class", *COLUMNS], [[name, *(str(row[column]) for column in COLUMNS)] for name, row in counts.items()])
    if counts["all"]["correct, run fails"]:
        raise BenchError("a closed test that is correct has a finding")
