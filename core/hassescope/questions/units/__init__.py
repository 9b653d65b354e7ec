"""What the rows repeat for, such as a customer or a spell of days. Evidence is counted in it."""
