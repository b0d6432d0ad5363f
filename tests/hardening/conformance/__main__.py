"""Adds to the suite the cases that it lacks: `python -m tests.hardening.conformance`."""

from tests.hardening.conformance import (
    beacon,
    benchmarks,
    evidence,
    figures,
    harnesses,
    honest,
    reading,
    statements,
)

for module in (honest, reading, evidence, statements, benchmarks, figures, harnesses, beacon):
    module.add_cases()
