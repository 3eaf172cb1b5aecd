"""the share of planted faults that heddle check finds in correct classes"""

import fnmatch
import hashlib
import json
import re
import shutil
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from benchmarks.mutants import Mutant, mutants_of
from benchmarks.support import PROGRAMS, Bench, BenchError, Json, print_table, subjects

HERE = Path(__file__).resolve().parent
SYSTEM_HEADERS = Path("/usr/include")
MOST_PER_CLASS = 12
NO_RULES = ("--no-rule", "*")


class Verdict(Enum):
    FOUND = "found"
    HARMLESS = "harmless"
    UNTESTED = "untested"
    MISSED = "missed"
    EXCUSED = "excused"  # Missed, and found once the rules are off.


@dataclass(frozen=True)
class Target:
    """A correct class. Its headers are named from `root`."""

    name: str
    root: Path
    header: str
    options: list[str]
    mutate: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)
    functions: str = ".*"
    budgets: Sequence[int] = (100_000, 500_000)  # In executions. The second is for a mutant that the first leaves open.

    @property
    def files(self) -> list[str]:
        return self.mutate or [self.header]


@dataclass(frozen=True)
class Case:
    target: Target
    file: str
    mutant: Mutant

    @property
    def name(self) -> str:
        return f"{self.target.name}:{self.mutant.name}"


def targets() -> list[Target]:
    own = [Target(subject.name, subject.header("fixed").parent, subject.label["header"], list(map(str, subject.class_options())))
           for subject in subjects()]
    listed = tomllib.loads((HERE / "mutation_classes.toml").read_text())
    return own + [Target(name, SYSTEM_HEADERS, **keys) for name, keys in listed.items()]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def active_lines(preprocessed: str, path: Path) -> set[int]:
    lines, number, inside = set(), 0, False
    for line in preprocessed.split("\n"):
        if marker := re.match(r'# (\d+) "(.*)"', line):
            number, inside = int(marker[1]), Path(marker[2]) == path
            continue
        if inside and line.strip():
            lines.add(number)
        number += 1
    return lines


def cases_of(bench: Bench, target: Target) -> list[Case]:
    """Of a large class, a sample that depends only on the mutants' names."""
    header = target.root / target.header
    if not header.exists():
        raise BenchError(f"{header} is missing; run utils/setup bench")
    preprocessed = bench.execute(bench.bin / "heddle-c++", "-E", "-x", "c++", header).output
    cases = [Case(target, file, mutant)
             for file in target.files
             for mutant in mutants_of((target.root / file).read_text(), active_lines(preprocessed, target.root / file), target.held)
             if re.fullmatch(target.functions, mutant.function)]
    sample = sorted(cases, key=lambda case: digest(case.name))[:MOST_PER_CLASS]
    return [case for case in cases if case in sample]


class Checker:
    """Runs `heddle check` on a copy of a class's headers. With --results, what has run with this build is not run again."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.build = (bench.bin / "heddle").stat().st_mtime_ns
        self.results = bench.results or bench.folder / "results"
        self.results.mkdir(parents=True, exist_ok=True)

    def check(self, target: Target, case: Case | None, executions: int, *options: str) -> Json:
        texts = {file: (target.root / file).read_text() for file in [target.header, *target.files]}
        if case:
            texts[case.file] = case.mutant.text
        words = [*target.options, "--executions", str(executions), "--jobs", "1", *options]
        saved = self.results / f"{case.name if case else target.name}-{digest(self.build, texts, words, target.flags)}.json"
        if not saved.exists():
            copy = self.bench.folder / "copy"
            shutil.rmtree(copy, ignore_errors=True)
            for file, text in texts.items():
                (copy / file).parent.mkdir(parents=True, exist_ok=True)
                (copy / file).write_text(text)
            report = self.bench.folder / "report.json"
            report.unlink(missing_ok=True)
            flags = [f"-I{copy}", f"-iquote{(target.root / target.header).parent}", "-include", PROGRAMS / "load_and_store.h"]
            done = self.bench.execute(self.bench.bin / "heddle", "check", copy / target.header, *words, "--json", report,
                                      "--", *flags, *target.flags, statuses=(0, 1, 2))
            result = {**json.loads(report.read_text()), "printed": done.output}
            if result.get("error") or result.get("interrupted"):
                raise BenchError(f"{case.name if case else target.name}: {result.get('error', 'interrupted')}")
            saved.write_text(json.dumps(result))
        return dict(json.loads(saved.read_text()))


def ids(report: Json) -> set[str]:
    return {finding["id"] for finding in report["findings"]}


def named_as_untested(report: Json, method: str) -> bool:
    """Whether the summary names the method, and no overload of it was called."""
    skipped = {entry["method"].split("(")[0] for entry in report["scope"]["skipped"]}
    return method in skipped and method not in report["scope"]["methods"] and method in report["printed"]


def finding_of(checker: Checker, case: Case, executions: int) -> str | None:
    report = checker.check(case.target, case, executions, "--fail-fast")
    if not report["findings"]:
        return None
    if found := ids(checker.check(case.target, None, executions, "--fail-fast")):
        raise BenchError(f"{case.target.name} has a finding without any mutation: {', '.join(found)}")
    return f"{report['findings'][0]['kind']} after {report['stats']['executions']:,}"


def judge(checker: Checker, case: Case, harmless: dict[str, str]) -> tuple[Verdict, str]:
    for executions in case.target.budgets:
        if finding := finding_of(checker, case, executions):
            if case.name in harmless:
                raise BenchError(f"{case.name} is labelled harmless, but has a finding: {finding}")
            return Verdict.FOUND, finding
        if case.name in harmless:
            return Verdict.HARMLESS, ""
        report = checker.check(case.target, case, executions, "--fail-fast")
        if named_as_untested(report, case.mutant.function):
            return Verdict.UNTESTED, ""
    rules = [rule["name"] for rule in report["scope"]["rules"]]
    # Without its rules Heddle may also object to the correct class.
    if rules and (found := ids(checker.check(case.target, case, executions, *NO_RULES))):
        if found - ids(checker.check(case.target, None, executions, *NO_RULES)):
            return Verdict.EXCUSED, ", ".join(rules)
    return Verdict.MISSED, f"also without the rules {', '.join(rules)}" if rules else "no rule fired"


def print_counts(title: str, counts: dict[str, Counter[Verdict]]) -> None:
    rows = {**counts, "all": sum(counts.values(), Counter[Verdict]())}
    print()
    print_table([title, "mutants", *(verdict.value for verdict in Verdict)],
                [[name, str(row.total()), *(str(row[verdict]) for verdict in Verdict)] for name, row in rows.items()])


def run(bench: Bench) -> None:
    harmless = tomllib.loads((HERE / "mutation_harmless.toml").read_text())
    checker = Checker(bench)
    by_class: dict[str, Counter[Verdict]] = {}
    by_operator: dict[str, Counter[Verdict]] = {}
    problems = []
    for target in targets():
        if not fnmatch.fnmatchcase(target.name, bench.only.split(":")[0]):
            continue
        try:
            for case in cases_of(bench, target):
                if not fnmatch.fnmatchcase(case.name, f"{bench.only}*"):
                    continue
                verdict, detail = judge(checker, case, harmless)
                print(f"{verdict.value:9} {case.name:64} line {case.mutant.line:<5} {detail}".rstrip(), flush=True)
                by_class.setdefault(target.name, Counter())[verdict] += 1
                by_operator.setdefault(case.mutant.operator, Counter())[verdict] += 1
        except BenchError as error:
            print(f"skipping the rest of {target.name}", flush=True)
            problems.append(str(error))
    print_counts("class", by_class)
    print_counts("fault", by_operator)
    total = sum(by_class.values(), Counter[Verdict]())
    if harmful := total.total() - total[Verdict.HARMLESS]:
        print(f"\nFound {total[Verdict.FOUND]} of {harmful} harmful mutants, {total[Verdict.FOUND] / harmful:.1%}.")
    if total[Verdict.EXCUSED]:
        problems.append(f"a rule excused {total[Verdict.EXCUSED]} of the mutants")
    if problems or not total:
        raise BenchError("\n".join(problems) or f"no mutant's name matches {bench.only}")
