"""Exact mathematics of one-dimensional cellular automata, shared by labs, agents and sources."""
