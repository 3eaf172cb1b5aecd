"""Every schedule and every generated test in this folder is a test: lit -D heddle=PREFIX -D out=FOLDER ."""

from typing import Any

config: Any  # Both are provided by lit.
lit_config: Any

config.test_exec_root = lit_config.params["out"]
config.heddle_flags = ["-I../../include", "../../src/ticket_office.cpp"]
config.heddle_options = ["--executions", "500"]
lit_config.load_config(config, lit_config.params["heddle"] + "/lib/heddle/lit/heddle.cfg.py")
