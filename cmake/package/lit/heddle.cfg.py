"""Makes a folder of saved schedules and generated tests a lit suite. In that folder's lit.cfg.py:

    config.heddle_flags = ["-I../include", "../src/queue.cpp"]  # to build a test that has no RUN line
    config.heddle_options = ["--executions", "5000"]            # for each search
    config.heddle_replay_flags = ["../lib/libqueue.a"]          # for a class's schedule, which cannot load it by itself
    lit_config.load_config(config, "PREFIX/lib/heddle/lit/heddle.cfg.py")
"""

import shlex
import sys
from pathlib import Path
from typing import Any

config: Any  # Provided by lit.

here = Path(__file__).absolute().parent
sys.path.insert(0, str(here))
from heddle_format import HeddleTest  # noqa: E402

programs = here.parents[2] / "bin"
config.name = "heddle" if config.name == "<unnamed>" else config.name
config.suffixes = {*config.suffixes, ".toml", ".c", ".cpp", ".test"}
config.excludes = {*config.excludes, "heddle.toml", "heddle-out", "Inputs"}
config.test_format = HeddleTest(*(getattr(config, f"heddle_{name}", []) for name in ("flags", "options", "replay_flags")))
# A name comes before any other that it starts with.
for name, program in ("%heddle_cxx", "heddle-c++"), ("%heddle_cc", "heddle-cc"), ("%heddle", "heddle"):
    config.substitutions.append((name, shlex.quote(str(programs / program))))
