"""Reading a replica's log, as a builder or a logger writes it, or a trace of the model."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from markone.bench.logs import NOTHING, NUMBERED, READINGS, SHOWINGS, STAGES, SWITCHES
from markone.cards.deck import MAX_CARDS
from markone.core.arrays import Bools, Floats, Ints
from markone.errors import InputError, suggestion
from markone.files.numerals import is_number
from markone.files.rows import DITTO_MARKS, Row, TypedTable
from markone.files.tables import REMARKS, read_header, read_table
from markone.spec.units import US_PER_SECOND, microseconds

_SCANNED = ("cell", "a_unit", "value")
_IN_FILE_ORDER = {"force", "zero", "stop"}
_NEED_NO_CARD = {"label", "zero", "stop", "motor", "turn", "value"}
_TIME_COLUMNS = ("seconds", "time", "timestamp", "clock")
_MOST_UNITS, _MOST_SECONDS = 10**7, 10**7
_UNIX_SECONDS = range(10**9, 10**10)
_DAY_SECONDS = 86_400
_UNTIMED = np.iinfo(np.int64).max
"""The time of a row that gives none, which sorts after every other."""
_TRACED = {"a_unit": "a_unit", "sum_volts": "sum", "r_unit": "r_unit", "response": "response", "value_volts": "value"}


@dataclass(frozen=True, slots=True)
class LogEntry:
    """The things of one kind that were done or read at one instant, or in one scan."""

    card: int
    """Counted from 1; card 0 is the machine before the first."""
    stage: str
    time_us: int | None
    rows: slice
    """Its place in the log's table."""
    text: str = ""
    """From a trace, the value that stands in for that of its row."""
    times_us: Ints | None = None
    """Each row's own time, where a logger scanned the parts in turn. `time_us` is then the first of them."""


@dataclass(frozen=True, repr=False)
class Log:
    """A log as `read_log` gives it."""

    path: Path
    table: TypedTable
    """The rows of the entries, one after another."""
    entries: list[LogEntry]
    """In the order in which they happened."""
    unread: tuple[str, ...] = ()
    """Columns that play no part."""
    coarse: bool = False
    """Whether the times are a clock's whole seconds, and so too coarse to place a reading within a turn."""

    def values(self, entry: LogEntry) -> list[tuple[Row, str]]:
        """Each row of an entry, with its value."""
        rows = map(self.table.__getitem__, range(entry.rows.start, entry.rows.stop))
        return [(row, entry.text or row.text("value") or NOTHING) for row in rows]

    @cached_property
    def labels(self) -> list[str]:
        """Those of the `label` rows by their unit numbers; failing those, the labels taught, sorted."""
        rows = [row for entry in self.entries if entry.stage == "label" for row, _ in self.values(entry)]
        numbered = {row.integer("unit", 0, len(rows) - 1): row.text("value") for row in rows}
        if len(set(numbered.values())) < len(rows):
            raise rows[-1].error("each label row needs a number and a label of its own")
        if numbered:
            return [numbered[number] for number in sorted(numbered)]
        naming = (entry for entry in self.entries if entry.stage in ("teach", "response"))
        taught = {label: row for entry in naming for row, label in self.values(entry)}
        if dittos := [row for label, row in taught.items() if label in DITTO_MARKS]:
            raise dittos[0].error("write the label out, in place of the ditto mark")
        return sorted(taught.keys() - {NOTHING})


def read_log(path: Path) -> Log:
    """Read a log or a trace. A reading with an empty value was not taken, and is skipped.

    Raises:
        InputError: A row is faulty, a card is missing, or there is no reading.
    """
    header = read_header(path, ("card", "stage", "signal", "unit", "value"))
    log = _from_trace(path) if "signal" in header and "stage" not in header else _from_table(path, header)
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
    cards, stages, taken = _cards_and_stages(rows)
    order = np.flatnonzero(taken)
    order, last_card = order[np.argsort(cards[order], kind="stable")], 0
    for first, end in runs(cards[order]):
        own, card = order[first:end], int(cards[order[first]])
        _check_card(rows.take(own), card, stages[own], follows_on=card <= last_card + 1)
        order[first:end], last_card = own[_order_within_card(stages[own], times[own], coarse)], card
    cards, stages, times = cards[order], stages[order], times[order]
    scanned = _among(stages, _SCANNED) & (times != _UNTIMED) & (not coarse)
    entries = []
    for first, end in runs(cards, stages, np.where(scanned, -1, times)):
        own, time_us = times[first:end], None if times[first] == _UNTIMED else int(times[first])
        scan = own if scanned[first] and own.min() < own.max() else None
        entries.append(LogEntry(int(cards[first]), STAGES[stages[first]], time_us, slice(first, end), times_us=scan))
    return Log(path, rows.take(order), entries, tuple(name for name in unread if name not in REMARKS), coarse)


def runs(*columns: Ints) -> Iterator[tuple[int, int]]:
    """The start and the end of each stretch in which no column changes."""
    changes = np.ones(len(columns[0]) + 1, bool)
    changes[1:-1] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return pairwise(np.flatnonzero(changes).tolist())


def _among(stages: Ints, names: Collection[str]) -> Bools:
    return np.array([stage in names for stage in STAGES])[stages]


def _cards_and_stages(rows: TypedTable) -> tuple[Ints, Ints, Bools]:
    """Each row's card, its stage as an index into `STAGES`, and whether it counts. Raises at the first faulty row."""
    cards, stages = rows.convert(_card, "card"), rows.convert(_stage, "stage")
    faulty = np.isnan(cards) | np.isnan(stages)
    stages[faulty] = 0
    indices, units, has_value = stages.astype(np.int8), rows.column("unit"), rows.column("value") != 0
    numbered = _among(indices, NUMBERED)
    needs_unit = numbered & (has_value | (units != 0))
    faulty[needs_unit] |= np.isnan(rows.take(needs_unit).convert(_unit, "unit"))
    faulty[~numbered] |= rows.map_texts(lambda text: text not in ("", "-"), units[~numbered])
    taken = has_value | _among(indices, ("zero", "stop"))
    if (wrong := np.flatnonzero(faulty | (~taken & ~_among(indices, (*READINGS, "motor"))))).size:
        row = rows[wrong[0]]
        _card(row)
        stage = STAGES[_stage(row)]
        if not faulty[wrong[0]]:
            raise row.error(f"a {stage} row needs a value")
        if stage in NUMBERED:
            _unit(row)
        # A value in the column for units, or a unit where none belongs, is the sign of a missing comma.
        raise row.error(f"a {stage} row has no unit, but this has {row.text('unit')[:20]!r}; is a comma missing?")
    return cards.astype(np.int32), indices, taken


def _card(row: Row) -> int:
    return row.integer("card", 0, MAX_CARDS)


def _unit(row: Row) -> int:
    return row.integer("unit", 0, _MOST_UNITS)


def _stage(row: Row) -> int:
    stage = row.text("stage").lower().replace("-", "_").replace(" ", "_")
    if stage not in STAGES:
        raise row.error(f"there is no stage {row.text('stage')!r}; {suggestion(stage, STAGES)}")
    return STAGES.index(stage)


def _times(rows: TypedTable, column: str) -> tuple[Ints, bool]:
    """Each row's microseconds from the start of the log, and whether they are a clock's whole seconds."""
    has_time = rows.column(column) != 0
    if not (timed := rows.take(has_time)):
        return np.broadcast_to(_UNTIMED, len(rows)), False
    by_clock = not is_number(timed[0].text(column))
    seconds = _clock_seconds(timed, column) if by_clock else timed.numbers(column)
    for faulty in timed.take(np.isnan(seconds)):
        faulty.number(column)
    by_clock |= int(seconds[0]) in _UNIX_SECONDS
    elapsed = seconds - seconds.min() if by_clock else seconds
    if (outside := np.flatnonzero((elapsed < 0) | (elapsed > _MOST_SECONDS))).size:
        raise timed[outside[0]].error(
            f"seconds must be from 0 to {_MOST_SECONDS:,}, counted from the log's start, not {seconds[outside[0]]:g}"
        )
    times = np.full(len(rows), _UNTIMED)
    times[has_time] = np.rint(elapsed * US_PER_SECOND)
    return times, by_clock and not (seconds % 1).any()


def _clock_seconds(rows: TypedTable, column: str) -> Floats:
    """Times of day, which may pass midnight, or ISO dates with times."""
    seconds: list[float] = []
    firsts, ends = np.array(list(runs(rows.column(column)))).T
    for row in rows.take(firsts):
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
    return np.repeat(seconds, ends - firsts)


def _check_card(rows: TypedTable, card: int, stages: Ints, *, follows_on: bool) -> None:
    """Raise `InputError` unless the card is shown once, and taught at most once."""
    shown, taught = (np.flatnonzero(_among(stages, names)) for names in (SHOWINGS, ["teach"]))
    if not follows_on:
        raise rows[0].error(f"card {card - 1} is missing; the log must give every card that was shown")
    if (
        card
        and not shown.size
        and not (_among(stages, _NEED_NO_CARD).all() and _among(stages, ("zero", "motor")).any())
    ):
        raise rows[0].error(f"card {card} has no row that says what was shown: {', '.join(SHOWINGS)}")
    if (extra := shown[1 if card else 0 :]).size:
        raise rows[extra[0]].error("cards are counted from 1, and each is shown once")
    if len(taught) > 1:
        raise rows[taught[1]].error(f"card {card} is already taught in row {rows[taught[0]].line}")


def _order_within_card(stages: Ints, times: Ints, coarse: bool) -> Ints:
    """The order of one card's rows: by their times if all have one, and otherwise by stage or as they stand."""
    present = {STAGES[stage] for stage in np.flatnonzero(np.bincount(stages)).tolist()}
    as_they_stand = bool(present & _IN_FILE_ORDER) or ("motor" in present and "teach" not in present)
    if not coarse and times.max() != _UNTIMED:
        return np.lexsort([times] if as_they_stand else [stages, times])
    return np.arange(len(stages)) if as_they_stand else np.lexsort([times, stages])


def _from_trace(path: Path) -> Log:
    table = read_table(path, ("seconds", "signal", "unit", "value"))
    order: list[int] = []
    entries = []
    for card, stage, time_us, rows, text in _traced_entries(table):
        if rows:
            entries.append(LogEntry(card, stage, time_us, slice(len(order), len(order) + len(rows)), text))
            order += rows
    return Log(path, table.take(np.array(order, np.int32)), entries)


def _traced_entries(table: TypedTable) -> Iterator[tuple[int, str, int, list[int], str]]:
    """Each entry's card, stage, time, rows and text.

    A trace holds no light, so a card is the cells that fire when it is taught. Everything is read at each command.
    """
    signals, units, values = (
        np.array(table.texts, object)[table.column(name)].tolist() for name in ("signal", "unit", "value")
    )
    latest: dict[str, dict[str, int]] = {signal: {} for signal in (*_TRACED, "cell", "motor", "turning")}
    card, shown_us, seconds = 0, None, table.numbers("seconds").tolist()

    def on(signal: str) -> list[str]:
        return [unit for unit, row in latest[signal].items() if values[row] != "0"]

    def time_us(row: int) -> int:
        return microseconds(seconds[row]) - microseconds(seconds[0])

    def readings(last: int) -> Iterator[tuple[int, str, int, list[int], str]]:
        if shown_us is not None:
            yield card, "switches", shown_us, [last], " ".join(on("cell")) or NOTHING
        moving = {*on("motor"), *on("turning")}
        if moving and not card:
            raise table[last].error("the trace begins in mid-turn, and does not say for how long the motors are to run")
        for signal, stage in _TRACED.items():
            if stage == "value":
                yield (
                    card,
                    stage,
                    time_us(last),
                    [row for unit, row in latest[signal].items() if unit not in moving],
                    "",
                )
            elif card and (stage == "a_unit" or not moving):
                yield card, stage, time_us(last), list(latest[signal].values()), ""

    for row, signal in enumerate(signals):
        if math.isnan(seconds[row]):
            table[row].number("seconds")
        if signal in latest:
            latest[signal][units[row]] = row
            continue
        if signal != "event":
            raise table[row].error(f"there is no signal {signal!r}; {suggestion(signal, [*latest, 'event'])}")
        kind, _, argument = values[row].partition(" ")
        if kind in ("show", "show_light", *SWITCHES):
            yield from readings(row)
            card, shown_us = (card + 1, time_us(row)) if kind.startswith("show") else (card, None)
            if kind in SWITCHES:
                yield card, kind, time_us(row), [row], argument or NOTHING
        elif kind in ("set_values", "strike", "repair", "pulse"):
            raise table[row].error(
                f"a trace does not say which parts {kind} concerned, so it cannot be followed past that"
            )
    if signals:
        yield from readings(len(signals) - 1)
