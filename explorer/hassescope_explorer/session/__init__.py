"""What one browser tab works on, and its background jobs."""
