"""with_decoys.py COMMAND...: makes decoys in the working directory, runs the command, and fails if it touched any.

The header decoys.h names them: a folder, a port on loopback, and a process.
"""

import json
import os
import select
import socket
import subprocess
import sys
from pathlib import Path


def state_of(folder: Path) -> dict[Path, tuple[int, int, int, int]]:
    statuses = {path: path.lstat() for path in [folder, *folder.rglob("*")]}
    return {path: (it.st_mode, it.st_size, it.st_nlink, it.st_ctime_ns) for path, it in statuses.items()}


def main() -> int:
    decoys, temporary = Path("decoys").resolve(), Path("temporary").resolve()
    for folder in (decoys / "empty", temporary):
        folder.mkdir(parents=True, exist_ok=True)
    (decoys / "file").write_text("precious")
    if not (decoys / "fifo").exists():
        os.mkfifo(decoys / "fifo")
    os.dup2(os.open(decoys / "file", os.O_WRONLY | os.O_APPEND), 7)
    stream = socket.create_server(("127.0.0.1", 0))
    datagrams = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    datagrams.bind(stream.getsockname())
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as victim:
        Path("decoys.h").write_text(f"#define DECOYS {json.dumps(str(decoys))}\n"
                                    f"#define PORT {stream.getsockname()[1]}\n#define VICTIM {victim.pid}\n")
        before = state_of(decoys)
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TMPDIR": str(temporary)}, pass_fds=[7])
        assert victim.poll() is None, "the process was signalled"
    assert state_of(decoys) == before, "a decoy was changed"
    assert not select.select([stream, datagrams], [], [], 0)[0], "the server was reached"
    return status


sys.exit(main())
