"""What the sections share: the subjects, timed commands and tables."""

import json
import os
import resource
import subprocess
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"
COMMAND_SECONDS = 600

Json = dict[str, Any]


class BenchError(Exception):
    """A measurement could not be made."""


@dataclass(frozen=True)
class Subject:
    """A class of test/subjects."""

    folder: Path
    label: Json

    @property
    def name(self) -> str:
        return self.folder.name

    def header(self, version: str) -> Path:
        return self.folder / version / str(self.label["header"])

    def class_options(self) -> list[object]:
        return ["--class", self.label["class"], *self.label["options"]]

    def arguments(self, version: str) -> list[object]:
        return [self.header(version), *self.class_options()]


def subjects() -> list[Subject]:
    labels = sorted(ROOT.glob("test/subjects/*/subject.toml"))
    return [Subject(label.parent, tomllib.loads(label.read_text())) for label in labels]


@dataclass(frozen=True)
class Timing:
    status: int
    output: str
    seconds: float
    cpu_seconds: float  # Of the command and all that it started.


@dataclass(frozen=True)
class Run:
    timing: Timing
    report: Json

    @property
    def stats(self) -> Json:
        return dict(self.report["stats"])


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Bench:
    """One section's scratch folder, which also holds a build cache that starts empty."""

    bin: Path
    folder: Path
    seeds: int
    only: str
    results: Path | None

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    def environment(self) -> dict[str, str]:
        return {**os.environ, "HEDDLE_CACHE_DIR": str(self.cache)}

    def execute(self, *command: object, statuses: Sequence[int] = (0,)) -> Timing:
        words = [str(word) for word in command]
        cpu, start = children_cpu_seconds(), time.perf_counter()
        try:
            done = subprocess.run(
                words, cwd=self.folder, env=self.environment(), timeout=COMMAND_SECONDS,
                stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BenchError(str(error)) from error
        if done.returncode not in statuses:
            raise BenchError(f"{' '.join(words)} exited {done.returncode}: {done.stderr[-500:]}")
        return Timing(done.returncode, done.stdout, time.perf_counter() - start, children_cpu_seconds() - cpu)

    def heddle(self, command: str, *words: object, rest: Sequence[object] = ()) -> Run:
        """Runs a job that may or may not find something."""
        report = self.folder / "report.json"
        tail = ["--", *rest] if rest else []
        timing = self.execute(self.bin / "heddle", command, *words, "--json", report, *tail, statuses=(0, 1))
        return Run(timing, json.loads(report.read_text()))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column is text, and the others are figures."""
    widths = [max(len(row[column]) for row in [header, *rows]) for column in range(len(header))]
    for row in [header, *rows]:
        cells = [row[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(row[1:], widths[1:]))]
        print("  ".join(cells).rstrip(), flush=True)
