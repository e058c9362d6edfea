"""One physical Mark I: the core's parts, given time by simpy."""
