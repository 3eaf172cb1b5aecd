"""Prints the site table of the LLVM IR on standard input, one site a line.

    KIND 'OBJECT' [CALLEE] [flags=N] at FUNCTION:LINE [< CALLER:LINE]...

With --identities, prints each site's identity and kind instead.
"""

import re
import struct
import sys

KINDS = "read write atomic-load atomic-store atomic-update fence call deallocation trap compare pause entry".split()
HEADER = struct.Struct("<4I")
SITE = struct.Struct("<Q3I2BH")
LOCATION = struct.Struct("<4I")


def table_bytes(module: bytes) -> bytes:
    match = re.search(rb'^@heddle\.sites = .* c"(.*)"', module, re.MULTILINE)
    if match is None:
        sys.exit("no site table")
    return re.sub(rb"\\(\\|..)", lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)]), match[1])


def main() -> None:
    table = table_bytes(sys.stdin.buffer.read())
    _, site_count, location_count, _ = HEADER.unpack_from(table)
    locations_at = HEADER.size + site_count * SITE.size
    strings_at = locations_at + location_count * LOCATION.size
    locations = list(LOCATION.iter_unpack(table[locations_at:strings_at]))

    def string(offset: int) -> str:
        return table[strings_at + offset : table.index(0, strings_at + offset)].decode()

    def chain(index: int) -> str:
        function, _, position, caller = locations[index]
        line = position % (1 << 22)  # The column is above it.
        return f"{string(function)}:{line}" + (f" < {chain(caller - 1)}" if caller else "")

    for identity, location, spelling, callee, kind, _, flags in SITE.iter_unpack(table[HEADER.size : locations_at]):
        if "--identities" in sys.argv:
            print(f"{identity:016x} {KINDS[kind]}")
        else:
            words = [KINDS[kind], f"'{string(spelling)}'", string(callee), f"flags={flags}" if flags else ""]
            print(*filter(None, words), "at", chain(location))


main()
