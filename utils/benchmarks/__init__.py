"""The sections of utils/bench. A section is a module with a one-line docstring and `run(bench: Bench) -> None`."""
