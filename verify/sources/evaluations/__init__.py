"""What the readers of evaluation harnesses share: runs, their stated figures, and usual claims."""
