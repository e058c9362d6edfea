"""The engineer's bench: a self-test, an event trace, a machine as tables, and comparison with a replica's log."""
