"""What the Learn page teaches with: a small cross table, and its concepts explained in words."""
