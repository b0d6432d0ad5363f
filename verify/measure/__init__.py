"""Reading measure.yml into a plan and claims."""
