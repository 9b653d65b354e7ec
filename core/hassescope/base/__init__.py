"""What every stage stands on: errors, limits, progress, parallel jobs, bitsets and kernels."""
