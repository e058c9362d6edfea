"""The release."""

__version__ = "1.1.0"
RELEASE_YEAR = 2027
