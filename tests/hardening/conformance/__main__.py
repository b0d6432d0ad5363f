"""Adds to the suite the cases that it lacks: `python -m tests.hardening.conformance`."""

from tests.hardening.conformance import evidence, honest, reading, statements

for module in (honest, reading, evidence, statements):
    module.add_cases()
