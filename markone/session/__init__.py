"""A machine with its cards and operator, opened from whatever the user names. Nothing here draws."""
