"""lit's shell tests, with a command of its own for each file that has no RUN line."""

import shlex
from pathlib import Path
from typing import Any

import lit.formats
import lit.TestRunner


def words(arguments: list[str]) -> str:
    return shlex.join(arguments).replace("%", "%%")


class HeddleTest(lit.formats.ShTest):
    def __init__(self, flags: list[str], options: list[str], replay_flags: list[str]) -> None:
        super().__init__(execute_external=True)
        self.flags = flags
        self.options = options
        self.replay_flags = replay_flags

    def default_commands(self, file: Path) -> list[str]:
        search = f'--out "%t.out" {words(self.options)}'
        if file.suffix == ".toml":
            # After --, a whole program would take them for its arguments.
            flags = f" -- {words(self.replay_flags)}" if b"[class]" in file.read_bytes().splitlines() else ""
            return [f'cd "%S" && %heddle replay "%s" {search}{flags}']
        if file.suffix == ".test" or b"RUN:" in file.read_bytes():
            return []
        compiler = "%heddle_cc" if file.suffix == ".c" else "%heddle_cxx"
        return [f'cd "%S" && {compiler} "%s" {words(self.flags)} -o "%t" && %heddle run "%t" {search}']

    def execute(self, test: Any, lit_config: Any) -> Any:
        commands = self.default_commands(Path(test.getSourcePath()))
        if not commands:
            return super().execute(test, lit_config)
        # Not through lit's parser: a schedule comes from other people, and may hold text that looks like a RUN line.
        folder, base = lit.TestRunner.getTempPaths(test)
        substitutions = lit.TestRunner.getDefaultSubstitutions(test, folder, base)
        script = lit.TestRunner.applySubstitutions(commands, substitutions, {})
        return lit.TestRunner._runShTest(test, lit_config, True, script, base)
