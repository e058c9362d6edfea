"""The learning machinery as numpy arrays over a leading axis of machines. No clock, no I/O."""
