"""The kinds of experiment that a scenario file can describe."""
