"""Everything that touches the machine: files, processes, caches, Lean."""
