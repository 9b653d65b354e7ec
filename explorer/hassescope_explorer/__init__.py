"""The explorer and the command line of Hassescope."""
