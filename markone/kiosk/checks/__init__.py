"""Checks of an exhibit that need no display: the soak test and the proofreading tour."""
