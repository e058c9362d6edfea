"""Many runs at once: sweeps over settings, the calibration and the fidelity page."""
