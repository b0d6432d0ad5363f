"""The Lean kernel, as the prover of certificates."""
