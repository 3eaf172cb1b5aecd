"""Runs a command on a terminal, presses Ctrl-C once its progress line counts a finding, and prints what it showed."""

import contextlib
import os
import pty
import re
import sys

process, terminal = pty.fork()
if process == 0:
    os.execv(sys.argv[1], sys.argv[1:])
shown = b""
while not re.search(rb"executions, [1-9] finding", shown):
    shown += os.read(terminal, 4096)
os.write(terminal, b"\x03")
with contextlib.suppress(OSError):
    while chunk := os.read(terminal, 4096):
        shown += chunk
os.waitpid(process, 0)
sys.stdout.buffer.write(shown.replace(b"\x1b", b"<ESC>"))
