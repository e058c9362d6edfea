"""Opening hours, by the computer's local time."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator

from markone.files.toml import Table

_DAY_MINUTES = 24 * 60
_ONE_AM, _SEVEN_AM, _NOON, _ONE_PM = 60, 7 * 60, 12 * 60, 13 * 60
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TIME = r"\s*([01]?\d|2[0-3]|24(?=[:.]00))[:.]([0-5]\d)\s*"
_SPAN = re.compile(rf"{_TIME}[-\u2013\u2014]{_TIME}")


def _spans(text: object) -> tuple[tuple[int, int], ...]:
    """Minutes from the day's midnight. A span that ends before it starts runs into the next day."""
    if isinstance(text, str) and text.strip().lower() == "closed":
        return ()
    spans: list[tuple[int, int]] = []
    for part in text.split(",") if isinstance(text, str) else [""]:
        if not (found := _SPAN.fullmatch(part)):
            raise ValueError(f'write hours by the 24-hour clock, as "10:00-17:30", or "closed", not {text!r}')
        start, end = int(found[1]) * 60 + int(found[2]), int(found[3]) * 60 + int(found[4])
        if start == end:
            raise ValueError(f'{text!r} opens and closes at once; write "00:00-24:00" or "closed"')
        _refuse_twelve_hour_clock(part.strip(), start, end, found, spans[-1][0] if spans else 0)
        spans.append((start, end if end > start else end + _DAY_MINUTES))
    return tuple(spans)


def _refuse_twelve_hour_clock(text: str, start: int, end: int, found: re.Match[str], earlier_start: int) -> None:
    """Raise ValueError if the span is at least as likely to mean the afternoon as the night. Times are in minutes."""
    if not _ONE_AM <= end < _ONE_PM:
        return
    if end < start:
        # "10:00-5:00" and "18:00-9:00", but neither "18:00-1:00" nor "20:00-09:00", which is clearly by 24 hours.
        is_24_hour = start >= _ONE_PM and found[3].startswith("0")
        if end + _NOON > start and not is_24_hour:
            raise ValueError(
                f"{text!r} is ambiguous: it may close at {_clock(end + _NOON)}, or at {_clock(end)} the next day. "
                f'Write "{_clock(start)}-{_clock(end + _NOON)}", or else "{_clock(start)}-24:00" '
                f'with "00:00-{_clock(end)}" for the next day'
            )
    elif start >= _ONE_AM and end < _NOON and (start < earlier_start or (start < _SEVEN_AM and len(found[1]) == 1)):
        # "1:00-5:00", and the second span of "10:00-12:00, 01:00-05:00".
        raise ValueError(
            f"{text!r} is ambiguous: it may be after noon or before it. "
            f'Write "{_clock(start + _NOON)}-{_clock(end + _NOON)}", or else "{_clock(start)}-{_clock(end)}" '
            "as the day's first span"
        )


def _clock(minutes: int) -> str:
    if minutes > _DAY_MINUTES:
        minutes -= _DAY_MINUTES
    return f"{minutes // 60:02}:{minutes % 60:02}"


_Spans = Annotated[tuple[tuple[int, int], ...], BeforeValidator(_spans)]


class Hours(Table):
    """The `[hours]` table. A day that is not named keeps the `daily` hours."""

    daily: _Spans = ((0, _DAY_MINUTES),)
    monday: _Spans | None = None
    tuesday: _Spans | None = None
    wednesday: _Spans | None = None
    thursday: _Spans | None = None
    friday: _Spans | None = None
    saturday: _Spans | None = None
    sunday: _Spans | None = None

    def is_open(self, moment: datetime) -> bool:
        """Whether the exhibit is open at this local time."""
        minute = moment.hour * 60 + moment.minute
        return any(
            start <= minute + days_ago * _DAY_MINUTES < end
            for days_ago in (0, 1)
            for start, end in self._of_day(moment.weekday() - days_ago)
        )

    def _of_day(self, weekday: int) -> tuple[tuple[int, int], ...]:
        spans = getattr(self, _DAYS[weekday])
        return self.daily if spans is None else spans
