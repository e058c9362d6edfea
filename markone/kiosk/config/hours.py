"""Opening hours, by the computer's local time."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator

from markone.files.toml import Table

_DAY_MINUTES = 24 * 60
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TIME = r"\s*([01]?\d|2[0-3]|24(?=[:.]00))[:.]([0-5]\d)\s*"
_SPAN = re.compile(rf"{_TIME}[-\u2013\u2014]{_TIME}")


def _spans(text: object) -> tuple[tuple[int, int], ...]:
    """Minutes from the day's midnight. A span that ends before it starts runs into the next day."""
    if isinstance(text, str) and text.strip().lower() == "closed":
        return ()
    spans = []
    for part in text.split(",") if isinstance(text, str) else [""]:
        if not (found := _SPAN.fullmatch(part)):
            raise ValueError(f'write hours by the 24-hour clock, as "10:00-17:30", or "closed", not {text!r}')
        start, end = int(found[1]) * 60 + int(found[2]), int(found[3]) * 60 + int(found[4])
        if start == end:
            raise ValueError(f'{text!r} opens and closes at once; write "00:00-24:00" or "closed"')
        spans.append((start, end if end > start else end + _DAY_MINUTES))
    return tuple(spans)


_Spans = Annotated[tuple[tuple[int, int], ...], BeforeValidator(_spans)]


class Hours(Table):
    """A day that is not named keeps the `daily` hours."""

    daily: _Spans = ((0, _DAY_MINUTES),)
    monday: _Spans | None = None
    tuesday: _Spans | None = None
    wednesday: _Spans | None = None
    thursday: _Spans | None = None
    friday: _Spans | None = None
    saturday: _Spans | None = None
    sunday: _Spans | None = None

    def is_open(self, moment: datetime) -> bool:
        minute = moment.hour * 60 + moment.minute
        return any(
            start <= minute + days_ago * _DAY_MINUTES < end
            for days_ago in (0, 1)
            for start, end in self._of_day(moment.weekday() - days_ago)
        )

    def _of_day(self, weekday: int) -> tuple[tuple[int, int], ...]:
        spans = getattr(self, _DAYS[weekday])
        return self.daily if spans is None else spans
