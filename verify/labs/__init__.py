"""Rules of the built-in worlds."""
