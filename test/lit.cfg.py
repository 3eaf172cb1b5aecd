"""The lit suite. Run it with utils/test, or a part of it with `build/lit -sv test/FOLDER`."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import lit.formats

config: Any  # Both are provided by lit.
lit_config: Any

lit_config.load_config(config, lit_config.params["site"])
source = Path(config.source_dir)
build = Path(config.build_dir)
llvm = Path(config.llvm_tools_dir)

config.name = "heddle"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "fuzz", "subjects", "support"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), str(llvm), os.environ["PATH"]])
config.environment["HEDDLE_CACHE_DIR"] = str(build / "test" / "cache")
config.environment["NO_COLOR"] = "1"

# A name comes before any other that it starts with.
paths = {
    "%heddle_cxx": build / "bin" / "heddle-c++",
    "%heddle_cc": build / "bin" / "heddle-cc",
    "%heddle": build / "bin" / "heddle",
    "%clang_cxx": llvm / "clang++",
    "%clang": llvm / "clang",
    "%plugin": build / "lib" / "heddle" / "heddle_pass.so",
    "%subjects": source / "test" / "subjects",
    "%source_dir": source,
    "%build_dir": build,
    "%exits": source / "test" / "support" / "exits",
}
config.substitutions += [(name, shlex.quote(str(path))) for name, path in paths.items()]
config.substitutions.append(("%scratch", "rm -rf %t.dir && mkdir -p %t.dir && cd %t.dir"))
# lit does not quote its own paths, and a checkout may be in one with spaces.
config.substitutions += [(rf"{name}\b", f'"{name}"') for name in ("%s", "%S", "%t")]

as_user = shlex.join(map(str, (source / "test" / "support" / "as_user", source, build)))
config.substitutions.append(("%as_user", as_user))
# Containers often forbid mount namespaces.
unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
if subprocess.run([*unshare, "true"], stderr=subprocess.DEVNULL, check=False).returncode == 0:
    config.available_features.add("private-mounts")
if " " in str(build):
    config.available_features.add("space-in-path")
if (source / ".git").exists():
    config.available_features.add("git-checkout")
