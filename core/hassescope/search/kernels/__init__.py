"""The bit work beneath SD-SOFIA: its queue and register, counting, measures and the test."""
