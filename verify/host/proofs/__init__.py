"""Checking an author's own Lean source, which is a program."""

from verify.host.proofs.prover import SourceProver

__all__ = ["SourceProver"]
