"""Running a plan and writing its report."""
