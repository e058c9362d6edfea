"""Experiments: scenarios, ensembles, sweeps, records and reports."""
