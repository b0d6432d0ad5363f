"""Claims: from rows to numbers."""
