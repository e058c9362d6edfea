"""The bays of the cabinet, from left to right and from top to bottom."""
