"""how many fewer patterns the impact set leaves heddle regress than full prediction does"""

from pathlib import Path

from benchmarks.support import PROGRAMS, Bench, Run, Subject, print_table, subjects

CHANGED = ["gauge", "journal", "permits", "playlist", "seat_map", "session", "shelf"]


def build(bench: Bench, faulty: Subject | None) -> Path:
    """The suite, with the fault of one subject or of none."""
    program = bench.folder / (faulty.name if faulty else "old")
    folders = [subject.header("buggy" if subject == faulty else "fixed").parent for subject in subjects()]
    bench.execute(bench.bin / "heddle-c++", "-std=c++20", "-O1", *(f"-I{folder}" for folder in folders),
                  PROGRAMS / "subject_suite.cpp", "-o", program)
    return program


def verdict(result: Run) -> str:
    return str(result.report["findings"][0]["kind"]) if result.report["findings"] else "missed"


def run(bench: Bench) -> None:
    old = build(bench, None)
    rows = []
    totals = [0, 0]
    for subject in (subject for subject in subjects() if subject.name in CHANGED):
        programs = ["--old", old, "--new", build(bench, subject), "--executions", 2000]
        full, selected = bench.heddle("regress", *programs, "--no-impact"), bench.heddle("regress", *programs)
        counts = [int(result.stats["patterns"]) for result in (full, selected)]
        totals = [total + count for total, count in zip(totals, counts)]
        rows.append([subject.name, *map(str, counts), f"{counts[0] / max(counts[1], 1):.1f}", verdict(full), verdict(selected)])
    rows.append(["all", *map(str, totals), f"{totals[0] / max(totals[1], 1):.1f}", "", ""])
    print_table(["fault in", "full", "impact set", "times fewer", "full finds", "impact set finds"], rows)
