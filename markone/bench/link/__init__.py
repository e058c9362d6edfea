"""The line protocol by which a real machine, or the simulator as an instrument, is worked over a wire."""
