"""The sample tables and contexts; installed as `hassescope_samples`."""
