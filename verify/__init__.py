"""Results pages on which every number was derived again from its evidence."""
