"""Experiments on the cabinet: machines are shown cards, taught, and tested."""
