"""Machine time: seconds at the surface, and whole microseconds inside."""

US_PER_SECOND = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * US_PER_SECOND)


def duration(seconds: float) -> str:
    """A machine time in words, such as "1 h 12 min"."""
    minutes = round(seconds / 60)
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min"
