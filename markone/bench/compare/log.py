"""Reading a replica's log, as a builder or a logger writes it, or a trace of the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from difflib import get_close_matches
from pathlib import Path

from markone.bench.logs import NOTHING, READINGS
from markone.cards.deck import MAX_CARDS
from markone.errors import InputError, suggestion
from markone.files.tables import DITTO_MARKS, REMARKS, Row, is_number, read_header, read_table
from markone.spec.units import microseconds

SHOWINGS = ("light", "switches", "image")
SWITCHES = ("teach", "force", "zero", "stop")
STAGES = ("label", *SHOWINGS, "cell", "a_unit", "sum", "r_unit", "response", *SWITCHES, "motor", "turn", "value")
"""In the order in which they happen to a card."""

_NUMBERED = ("label", "cell", "a_unit", "sum", "r_unit", "force", "motor", "value")
_IN_FILE_ORDER = {"force", "zero", "stop"}
_NEED_NO_CARD = {"label", "zero", "stop", "motor", "turn", "value"}
_TIME_COLUMNS = ("seconds", "time", "timestamp", "clock")
_MOST_UNITS, _MOST_SECONDS = 10**7, 10**7
_UNIX_SECONDS = range(10**9, 10**10)
_DAY_SECONDS = 86_400
_TRACED = {"a_unit": "a_unit", "sum_volts": "sum", "r_unit": "r_unit", "response": "response", "value_volts": "value"}


@dataclass(frozen=True, slots=True)
class LogEntry:
    """One thing done or read."""

    card: int
    """Counted from 1; card 0 is the machine before the first."""
    stage: str
    time_us: int | None
    row: Row
    text: str
    """Its value."""


@dataclass(frozen=True, repr=False)
class Log:
    """A log as `read_log` gives it."""

    path: Path
    entries: list[LogEntry]
    """In the order in which they happened."""
    unread: tuple[str, ...] = ()
    """Columns that play no part."""
    coarse: bool = False
    """Whether the times are a clock's whole seconds, and so too coarse to place a reading within a turn."""

    @property
    def labels(self) -> list[str]:
        """Those of the `label` rows by their unit numbers; failing those, the labels taught, sorted."""
        rows = [entry.row for entry in self.entries if entry.stage == "label"]
        numbered = {row.integer("unit", 0, len(rows) - 1): row.text("value") for row in rows}
        if len(set(numbered.values())) < len(rows):
            raise rows[-1].error("each label row needs a number and a label of its own")
        if numbered:
            return [numbered[number] for number in sorted(numbered)]
        taught = {entry.text: entry.row for entry in self.entries if entry.stage in ("teach", "response")}
        if dittos := [row for label, row in taught.items() if label in DITTO_MARKS]:
            raise dittos[0].error("write the label out, in place of the ditto mark")
        return sorted(taught.keys() - {NOTHING})


def read_log(path: Path) -> Log:
    """Read a log or a trace. A reading with an empty value was not taken, and is skipped.

    Raises:
        InputError: A row is faulty, a card is missing, or there is no reading.
    """
    header = read_header(path, ("card", "stage", "signal", "unit", "value"))
    if "signal" in header and "stage" not in header:
        log = Log(path, list(_from_trace(read_table(path, ("seconds", "signal", "unit", "value")))))
    else:
        log = _from_table(path, header)
    if not any(entry.stage in READINGS for entry in log.entries):
        raise InputError(f"{path} holds no reading, so there is nothing to compare; a reading is {', '.join(READINGS)}")
    return log


def _from_table(path: Path, header: list[str]) -> Log:
    required, timed = ("card", "stage", "value"), next((name for name in _TIME_COLUMNS if name in header), "seconds")
    known = (*required, "unit", timed)
    # A column that is nearly one of ours is a slip, and any other is the logger's own.
    unread = tuple(
        name
        for name in header
        if name and name not in known and not get_close_matches(name, set(known) - set(header), cutoff=0.8)
    )
    rows = read_table(path, required, ("unit", timed), omissible=[timed], unread=unread)
    times, coarse = _times(rows, timed)
    cards: dict[int, list[LogEntry]] = {}
    for row, time_us in zip(rows, times, strict=True):
        card, stage = row.integer("card", 0, MAX_CARDS), row.text("stage").lower().replace("-", "_").replace(" ", "_")
        if stage not in STAGES:
            raise row.error(f"there is no stage {row.text('stage')!r}; {suggestion(stage, STAGES)}")
        _check_unit(row, stage)
        if (text := row.text("value")) or stage in ("zero", "stop"):
            cards.setdefault(card, []).append(LogEntry(card, stage, time_us, row, text))
        elif stage not in (*READINGS, "motor"):
            raise row.error(f"a {stage} row needs a value")
    entries = [
        entry for card in sorted(cards) for entry in _in_order(cards[card], card <= 1 or card - 1 in cards, coarse)
    ]
    return Log(path, entries, tuple(name for name in unread if name not in REMARKS), coarse)


def _times(rows: list[Row], column: str) -> tuple[list[int | None], bool]:
    """Each row's time from the start of the log, and whether they are a clock's whole seconds."""
    timed = [row for row in rows if row.text(column)]
    by_clock = bool(timed) and not is_number(timed[0].text(column))
    seconds = _clock_seconds(timed, column) if by_clock else [row.number(column) for row in timed]
    by_clock |= bool(seconds) and int(seconds[0]) in _UNIX_SECONDS
    start = min(seconds) if by_clock else 0
    for row, each in zip(timed, seconds, strict=True):
        if not 0 <= each - start <= _MOST_SECONDS:
            raise row.error(f"seconds must be from 0 to {_MOST_SECONDS:,}, counted from the log's start, not {each:g}")
    times = (microseconds(each - start) for each in seconds)
    coarse = by_clock and all(each.is_integer() for each in seconds)
    return [next(times) if row.text(column) else None for row in rows], coarse


def _clock_seconds(rows: list[Row], column: str) -> list[float]:
    """Times of day, which may pass midnight, or ISO dates with times."""
    seconds: list[float] = []
    for row in rows:
        text = row.text(column)
        try:
            if of_day := re.match(r"\d{1,2}:", text):
                moment = datetime.combine(date(1970, 1, 1), time.fromisoformat("0" * (3 - of_day.end()) + text))
            else:
                moment = datetime.fromisoformat(text)
        except ValueError:
            raise row.error(
                f"{column} must be seconds, or a time such as 14:05:09.25 or 2026-03-01 14:05:09, not {text!r}"
            ) from None
        since = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)).total_seconds()
        if of_day and seconds:
            since += round((seconds[-1] - since) / _DAY_SECONDS) * _DAY_SECONDS
        seconds.append(since)
    return seconds


def _check_unit(row: Row, stage: str) -> None:
    """A value in the column for units, or a unit where none belongs, is the sign of a missing comma."""
    if stage in _NUMBERED:
        if row.text("unit") or row.text("value"):
            row.integer("unit", 0, _MOST_UNITS)
    elif row.text("unit") not in ("", "-"):
        raise row.error(f"a {stage} row has no unit, but this has {row.text('unit')[:20]!r}; is a comma missing?")


def _in_order(entries: list[LogEntry], follows_on: bool, coarse: bool) -> list[LogEntry]:
    """One card's entries: by their times if all have one, and otherwise by stage or as they stand."""
    card, shown = entries[0].card, [entry for entry in entries if entry.stage in SHOWINGS]
    stages = {entry.stage for entry in entries}
    if not follows_on:
        raise entries[0].row.error(f"card {card - 1} is missing; the log must give every card that was shown")
    if card and not shown and not (stages <= _NEED_NO_CARD and stages & {"zero", "motor"}):
        raise entries[0].row.error(f"card {card} has no row that says what was shown: {', '.join(SHOWINGS)}")
    if extra := shown[1 if card else 0 :]:
        raise extra[0].row.error("cards are counted from 1, and each is shown once")
    if twice := [entry for entry in entries if entry.stage == "teach"][1:]:
        first = next(entry for entry in entries if entry.stage == "teach")
        raise twice[0].row.error(f"card {card} is already taught in row {first.row.line}")
    as_they_stand = bool(stages & _IN_FILE_ORDER) or ("motor" in stages and "teach" not in stages)
    if not coarse and all(entry.time_us is not None for entry in entries):
        return sorted(entries, key=lambda entry: (entry.time_us, 0 if as_they_stand else STAGES.index(entry.stage)))
    if as_they_stand:
        return entries
    return sorted(entries, key=lambda entry: (STAGES.index(entry.stage), entry.time_us is None, entry.time_us))


def _from_trace(rows: list[Row]) -> Iterator[LogEntry]:
    """A trace holds no light, so a card is the cells that fire when it is taught. All is read at each command."""
    latest: dict[str, dict[str, Row]] = {signal: {} for signal in (*_TRACED, "cell", "motor", "turning")}
    card, shown_us, start_us, now_us = 0, None, None, 0

    def on(signal: str) -> list[str]:
        return [unit for unit, row in latest[signal].items() if row.text("value") != "0"]

    def readings(last: Row) -> Iterator[LogEntry]:
        if shown_us is not None:
            yield LogEntry(card, "switches", shown_us, last, " ".join(on("cell")) or NOTHING)
        moving = {*on("motor"), *on("turning")}
        if moving and not card:
            raise last.error("the trace begins in mid-turn, and does not say for how long the motors are to run")
        for signal, stage in _TRACED.items():
            if stage == "value" or (card and (stage == "a_unit" or not moving)):
                for unit, row in latest[signal].items():
                    if not (stage == "value" and unit in moving):
                        yield LogEntry(card, stage, now_us, row, row.text("value") or NOTHING)

    for row in rows:
        start_us = microseconds(row.number("seconds")) if start_us is None else start_us
        now_us, signal = microseconds(row.number("seconds")) - start_us, row.text("signal")
        kind, _, argument = row.text("value").partition(" ") if signal == "event" else ("", "", "")
        if signal in latest:
            latest[signal][row.text("unit")] = row
        elif signal != "event":
            raise row.error(f"there is no signal {signal!r}; {suggestion(signal, [*latest, 'event'])}")
        elif kind in ("show", "show_light", *SWITCHES):
            yield from readings(row)
            card, shown_us = (card + 1, now_us) if kind.startswith("show") else (card, None)
            if kind in SWITCHES:
                yield LogEntry(card, kind, now_us, row, argument or NOTHING)
        elif kind in ("set_values", "strike", "repair", "pulse"):
            raise row.error(f"a trace does not say which parts {kind} concerned, so it cannot be followed past that")
    if rows:
        yield from readings(rows[-1])
