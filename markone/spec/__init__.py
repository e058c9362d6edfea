"""The constants of a machine: their schema, their files and their units."""
