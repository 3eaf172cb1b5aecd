"""The GoogleTest programs, as a part of the lit suite. The `unit_tests` target builds them."""

import os
from typing import Any

import lit.formats

config: Any  # Both are provided by lit.
lit_config: Any

lit_config.load_config(config, lit_config.params["site"])
config.name = "heddle-unit"
config.test_format = lit.formats.GoogleTest(".", "_tests")
config.test_source_root = config.test_exec_root = os.path.join(config.build_dir, "unit")
config.environment["HEDDLE_CACHE_DIR"] = os.path.join(config.build_dir, "test", "cache")
os.makedirs(config.test_source_root, exist_ok=True)
