"""The parts of the front panel, each of which lays out and composes its own instruments."""
