"""Many runs at once: sweeps, the sensitivity study and the calibration, and the jobs that they run as."""
