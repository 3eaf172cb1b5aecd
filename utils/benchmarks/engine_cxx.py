"""executions per CPU-second of a workload written in C++, beside its C twin"""

from .engine_speed import build, random_rate
from .support import PROGRAMS, Bench, print_table

EXTRAS = {"nothing": "std::thread, std::mutex and a vector", "thread_locals": "and errno and a thread_local",
          "stream": "and a string stream", "exception": "and an exception"}


def run(bench: Bench) -> None:
    twin = build(bench, bench.bin / "heddle-cc", "ledger")
    rows = []
    for extra, title in EXTRAS.items():
        program = bench.folder / extra
        bench.execute(bench.bin / "heddle-c++", "-O2", f"-DEXTRA={extra}", PROGRAMS / "ledger.cpp", "-o", program)
        in_c, ours = random_rate(bench, twin), random_rate(bench, program)
        rows.append([title, f"{ours:,.0f}", f"{ours / in_c:.2f}"])
    print_table(["the ledger with", "executions per CPU-second", "x its C twin"], rows)
