"""Anonymous daily counts: how often each thing happened on each day, and nothing else."""

import json
import logging
from collections import Counter
from collections.abc import Callable
from datetime import date
from pathlib import Path

from pydantic import NonNegativeInt, TypeAdapter
from pydantic_core import from_json

from markone.errors import InputError
from markone.files.csv_writing import csv_text
from markone.files.writing import unused_name, write_file

COUNTS_FILE = "counts.json"
_Days = TypeAdapter(dict[date, dict[str, NonNegativeInt]])
_log = logging.getLogger(__name__)


class DailyCounts:
    """Counts in memory, which `save` stores in `folder`, if there is one. Only `export` raises on a disk error."""

    def __init__(self, folder: Path | None = None, today: Callable[[], date] = date.today) -> None:
        self._path = folder / COUNTS_FILE if folder else None
        self._today = today
        self.listeners: list[Callable[[str, int], None]] = []
        self._saved: dict[date, Counter[str]] = {}
        self._unsaved: dict[date, Counter[str]] = {}
        self.problem: str | None = None
        """Why earlier counts may be missing."""
        self._read()

    def count(self, name: str, amount: int = 1) -> None:
        """Add to today's count of `name`, which is a fixed word and never anything that a visitor made."""
        self._unsaved.setdefault(self._today(), Counter())[name] += amount
        for listener in self.listeners:
            listener(name, amount)

    def totals(self, days: int | None = None) -> Counter[str]:
        """The counts of the last `days` days with today among them, or of all days."""
        today = self._today()
        chosen = (counts for day, counts in self._days().items() if days is None or 0 <= (today - day).days < days)
        return sum(chosen, Counter())

    def save(self) -> None:
        """Add what is new to the file. What cannot be written now is kept for the next time."""
        if not (self._path and self._unsaved and self._read(set_aside_damaged=True)):
            return
        days = self._days()
        try:
            write_file(self._path, json.dumps({day.isoformat(): counts for day, counts in days.items()}), force=True)
        except InputError as error:
            _log.warning("%s", error)
        else:
            self._saved, self._unsaved = days, {}

    def export(self, path: Path, *, force: bool = False) -> int:
        """Write a CSV of a row a day and a column a count, and return the number of days. Raises as `write_file`."""
        days = self._days()
        names = sorted(self.totals(), key=lambda name: (name != "visits", name))
        rows = ([day, *(counts[name] for name in names)] for day, counts in days.items())
        write_file(path, csv_text(["date", *names], rows), force=force)
        return len(days)

    def _days(self) -> dict[date, Counter[str]]:
        days = sorted({*self._saved, *self._unsaved})
        return {day: self._saved.get(day, Counter()) + self._unsaved.get(day, Counter()) for day in days}

    def _read(self, *, set_aside_damaged: bool = False) -> bool:
        """Read the file, and say whether it can be replaced without losing anything."""
        if self._path is None:
            return False
        try:
            content = self._path.read_bytes()
            try:
                self._saved = _counters(_Days.validate_json(content))
                return True
            except ValueError:
                self.problem = f"{self._path} is damaged; the days from the damage onward are missing"
                self._saved = self._saved or _salvage(content)
            if set_aside_damaged:
                kept = self._path.replace(unused_name(self._path.with_suffix(".damaged")))
                _log.warning("%s is damaged, and was kept as %s", self._path, kept.name)
            return set_aside_damaged
        except FileNotFoundError:
            return True
        except OSError as error:
            self.problem = f"cannot read {self._path}: {error.strerror or error}"
            return False


def _salvage(content: bytes) -> dict[date, Counter[str]]:
    """The whole days of a file that was cut short."""
    try:
        days = _Days.validate_python(from_json(content.rstrip(b"\0"), allow_partial=True))
    except ValueError:
        return {}
    return _counters(dict([*days.items()][:-1]))


def _counters(days: dict[date, dict[str, int]]) -> dict[date, Counter[str]]:
    return {day: Counter(counts) for day, counts in days.items()}
