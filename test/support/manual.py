"""A lit format that runs the README and each page of docs/ as a test.

A page runs from top to bottom in one shell, in a scratch folder that holds a copy of docs/examples and links to
build/ and test/. Two kinds of fenced block count:

    ```console            `$ ` starts a command, which a backslash continues. The lines after it are its output.
    ```LANG file=NAME     is saved as NAME.

Each line of output that the page shows must be printed, in that order. Only spacing, times, rates and counts of
executions may differ, and `...` stands for anything. A command that shows no output must succeed.
"""

import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

import lit.formats
import lit.Test

SEPARATOR = "--- end of command, status "
SECONDS_PER_PAGE = 600

NUMBER = r"\b\d+(?:[,.]\d+)*"
# What depends on the machine's speed or its number of cores.
VARYING = re.compile("|".join([
    rf"{NUMBER} (?:m?s|sec|seconds?)\b",
    rf"{NUMBER}(?:/s| (?:a|per) second)\b",
    rf"(?:{NUMBER} tests?, )?{NUMBER} executions?\b",
    rf"\((?:execution|test) {NUMBER}",
    rf"{NUMBER}×",
]))


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)


def steps_of(page: str) -> Iterator[Step]:
    for info, body in re.findall(r"^```(.*)\n((?:.*\n)*?)```$", page, re.MULTILINE):
        if saved := re.search(r"\bfile=(\S+)", info):
            name = shlex.quote(saved[1])
            yield Step(f'mkdir -p "$(dirname {name})" && printf %s {shlex.quote(body)} >{name}')
        elif info == "console":
            for command, output in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                yield Step(command, [line for line in output.splitlines() if line.strip() not in ("", "...")])


def normalised(line: str) -> str:
    return VARYING.sub(lambda found: re.sub(r"[\d,.]|s\b", "", found[0]) + "#", " ".join(line.split()))


def complaint(step: Step, output: str, status: int) -> str | None:
    # 1 is a finding and 2 an error: either is fine if the page shows it.
    if status not in ((0, 1, 2) if step.shown else (0,)):
        return f"exited with {status}"
    printed = map(normalised, output.splitlines())
    for line in step.shown:
        pattern = ".*".join(re.escape(part.strip()) for part in normalised(line).split("..."))
        if not any(re.fullmatch(pattern, candidate) for candidate in printed):
            return f"did not print: {line}"
    return None


def run_page(page: Path, scratch: Path, config: Any) -> str | None:
    """Returns what went wrong."""
    source = Path(config.source_dir)
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(source / "docs" / "examples", scratch / "docs" / "examples")
    (scratch / "build").symlink_to(config.build_dir)
    (scratch / "test").symlink_to(source / "test")

    steps = list(steps_of(page.read_text()))
    # The subshell keeps the status for a following `echo $?`.
    script = "".join(f'{step.command}\nstatus=$?; echo "{SEPARATOR}$status"; (exit $status)\n' for step in steps)
    done = subprocess.run(["bash", "-c", script], cwd=scratch, env=config.environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=SECONDS_PER_PAGE, check=False)
    results = re.findall(rf"(.*?){SEPARATOR}(\d+)\n", done.stdout, re.DOTALL)
    problems = [f"$ {step.command}\n{output}\nThis command of {page.name} {problem}"
                for step, (output, status) in zip(steps, results) if (problem := complaint(step, output, int(status)))]
    if len(results) < len(steps):
        problems.append(f"{done.stdout}\nThe shell ended before the page did.")
    return "\n\n".join(problems) or None


class ManualFormat(lit.formats.TestFormat):
    @staticmethod
    def pages(config: Any) -> dict[str, Path]:
        source = Path(config.source_dir)
        pages = [*source.glob("README.md"), *source.glob("docs/*.md")]
        return {page.name: page for page in pages if "```console" in page.read_text()}

    def getTestsInDirectory(self, suite: Any, path: tuple[str, ...], _: Any, config: Any) -> Iterator[Any]:
        return (lit.Test.Test(suite, (*path, name), config) for name in self.pages(config))

    def execute(self, test: Any, _: Any) -> Any:
        problem = run_page(self.pages(test.config)[test.path_in_suite[-1]], Path(test.getExecPath()), test.config)
        return lit.Test.Result(lit.Test.FAIL if problem else lit.Test.PASS, problem or "")
