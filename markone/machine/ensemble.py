"""An ensemble: many machines of one spec, each with its own wiring, taught side by side."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.deck import Deck
from markone.cards.display import summary_html, values_html
from markone.core.arrays import Bools, Floats, Ints, Seeds, slices
from markone.core.cabinet import Cabinet, Fault
from markone.core.ensemble import Tray
from markone.core.plugboard import Plugboard
from markone.core.projection import project
from markone.core.streams import member_seeds
from markone.errors import InputError
from markone.machine import arguments
from markone.machine.adjustment import adjusted
from markone.machine.assembly import assemble, choose_parts
from markone.machine.engines import Engine, EventBatch, choose_engine, start_batch
from markone.machine.machine import Machine
from markone.machine.operator import lesson_order
from markone.machine.state import MachineState
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND
from markone.wording import counted, summarise

MAX_ENSEMBLE_BYTES = 4_000_000_000
_BATCH_BYTES = 200_000_000
_MOST_IN_A_BATCH = {"ensemble": 500, "events": 5}
_MAX_KEPT_TRAYS = 8
_MOST_AVERAGED = 200


@dataclass(frozen=True, repr=False)
class TrainingLog:
    """The lessons of one call to `Ensemble.train`. Each array is [machines, lessons], in the order taught."""

    cards: Ints
    """The index in the deck of the card shown."""
    given: Ints
    """The answer before teaching: an index into the ensemble's labels, or -1 for none."""
    wanted: Ints
    """The right answer."""

    @property
    def right(self) -> Bools:
        """Whether each lesson was answered rightly before it was taught."""
        return np.asarray(self.given == self.wanted)

    def __repr__(self) -> str:
        machines, lessons = self.cards.shape
        return f"<TrainingLog: {machines:,} machines, {lessons:,} lessons each, {(~self.right).sum():,} mistakes>"


class Ensemble:
    """Many machines of one spec, each with its own wiring, noise and order of cards.

    Machine k equals `Machine(spec, labels, seed + k * 2**32)` under an `Operator`: in values, answers and time.

    Args:
        spec: The constants, from `load_spec`.
        labels: The answers that the machines can give, in the order of their codes.
        machines: How many.
        seed: The seed of machine 0.
        seeds: Each machine's own seed, in place of `machines` and `seed`.
        engine: "ensemble" for arrays with no clock, or "events" for a simpy machine each. The results are the same.
            The default is the faster one wherever the spec allows it.
        codes: A code of one's own, as for `Machine`.
        plugboard: One wiring for all the machines, such as `machine.cabinet.plugboard`.
        start: The state of a machine of which all are copies, once it has settled, in place of new ones. They differ
            in noise and in the order of cards. Any constants in which `spec` differs from its own are changed.

    Raises:
        InputError: An argument is impossible, or the machines would need more than 4 GB; see `batches`.
    """

    def __init__(
        self,
        spec: Spec,
        labels: Sequence[str],
        machines: int = 1,
        seed: int = 1,
        *,
        seeds: Seeds | None = None,
        engine: Engine | None = None,
        codes: Mapping[str, str] | None = None,
        plugboard: Plugboard | None = None,
        start: MachineState | None = None,
    ) -> None:
        self.spec, self.labels = arguments.spec(spec), arguments.labels(labels)
        machines = arguments.count(machines if seeds is None else len(seeds), "machines", least=1)
        if machines > (most := max(1, MAX_ENSEMBLE_BYTES // _bytes_of_parts(spec))):
            raise InputError(f"an ensemble of this spec holds at most {most:,} machines; use Ensemble.batches for more")
        self.seeds: Seeds = member_seeds(arguments.seed(seed), 0, machines) if seeds is None else np.array(seeds, "u8")
        self.engine = choose_engine(spec, engine)
        first = np.zeros(machines, np.int64)
        if start is None:
            cabinet = assemble(spec, arguments.code(codes, self.labels, spec), self.seeds, plugboard)
            self._like = MachineState.new(spec, self.labels, cabinet=cabinet.take(first[:1]))
            positions, slack = cabinet.shafts.zero(self.seeds, 0), cabinet.shafts.backlash_ticks // 2
        else:
            if codes or plugboard or list(start.labels) != self.labels:
                raise InputError("a machine to start from has its own labels, code and plugboard")
            (machine := Machine.from_state(adjusted(start, spec))).settle()
            self._like = like = machine.state
            cabinet = replace(like.cabinet.take(first), seeds=self.seeds)
            positions, slack = like.resting_ticks[first], like.slack_ticks[first]
        self._batch = start_batch(self._like, cabinet, positions, slack, self.engine)
        self._trays: dict[bytes, Tray] = {}
        self._lessons_from: dict[bytes, int] = {}

    @classmethod
    def batches(
        cls,
        spec: Spec,
        labels: Sequence[str],
        machines: int,
        seed: int = 1,
        *,
        cards: int = 0,
        lessons: int = 0,
        engine: Engine | None = None,
        **options: Any,
    ) -> Iterator["Ensemble"]:
        """The machines of one large ensemble, as successive small ones that each fit in about 200 MB.

        `cards` (in all the decks) and `lessons` say how much work each will be given, which takes memory too. The
        other arguments are those of `Ensemble`.
        """
        for seeds in batch_seeds(spec, machines, seed, cards=cards, lessons=lessons, engine=engine):
            yield cls(spec, labels, seeds=seeds, engine=engine, **options)

    def take(self, machines: ArrayLike) -> "Ensemble":
        """An ensemble of copies of some of these machines, by number, each at its place in every deck."""
        rows, taken = arguments.numbers(machines, len(self), "machine"), copy(self)
        arguments.count(len(rows), "machines", least=1)
        vars(taken).update(seeds=self.seeds[rows], _batch=self._batch.take(rows))
        vars(taken).update(_trays=dict(self._trays), _lessons_from=dict(self._lessons_from))
        return taken

    def machine(self, number: int) -> Machine:
        """A copy of one machine, to watch or to save. It is at rest, with a dark retina."""
        batch = self._batch.take(arguments.numbers([number], len(self), "machine"))
        if isinstance(batch, EventBatch):
            batch.settle()
            state = batch.machines[0].state
        else:
            state = replace(self._like, cabinet=batch.cabinet, resting_ticks=batch.positions, slack_ticks=batch.slack)
            state = replace(state, time_us=int(batch.time_us[0]), showings=batch.showings, lessons=batch.lessons)
        return Machine.from_state(state.settled_on(np.zeros_like(state.light)))

    def __len__(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        return f"<Ensemble: {len(self):,} machines, spec {self.spec.name!r}, {len(self.labels)} labels>"

    def _repr_html_(self) -> str:
        facts = {"machines": f"{len(self):,}", "spec": self.spec.name, "labels": summarise(self.labels, 8)}
        facts |= {"engine": self.engine, "mean machine time": f"{self.time.mean():,g} s"}
        cabinet, values = self.cabinet, self.values[:_MOST_AVERAGED]
        mean = np.mean([project(cabinet, each, number) for number, each in enumerate(values)], axis=0)
        caption = f"Values projected on the retina, and averaged over {counted(len(values), 'machine')}"
        return summary_html("Ensemble", facts, (caption, values_html(mean)))

    @property
    def values(self) -> Floats:
        """[machines, A-units]: the volts on each potentiometer."""
        travel_volts = self.spec.potentiometer.travel_volts
        return self.spec.volts(self.positions).clip(-travel_volts, travel_volts)

    @property
    def positions(self) -> Ints:
        """[machines, A-units]: the same in ticks, of which 10,000 make a step."""
        return self._batch.positions

    @property
    def time_us(self) -> Ints:
        """[machines]: machine time so far, in microseconds."""
        return self._batch.time_us.copy()

    @property
    def time(self) -> Floats:
        """[machines]: machine time so far, in seconds."""
        return self.time_us / US_PER_SECOND

    @property
    def cabinet(self) -> Cabinet:
        """The wiring and every part's constants and faults, as they stand."""
        return self._batch.cabinet

    def train(
        self,
        deck: Deck,
        passes: int = 1,
        *,
        lessons: int | None = None,
        cards: ArrayLike | None = None,
        shuffles: bool = True,
    ) -> TrainingLog:
        """Have each machine's operator teach it a deck. A later call with the same deck goes on where this one ends.

        Args:
            deck: The cards. Its labels must be among the ensemble's.
            passes: Times through the deck.
            lessons: Single cards to teach, in place of `passes`.
            cards: [machines, n]: the cards of the deck that each machine is to have, if not all.
            shuffles: Whether each pass has a new order.

        Returns:
            What each machine was shown, and what it answered.

        Raises:
            InputError: The deck does not suit these machines, or a count is not a whole number from 0.
        """
        key, tray = self._tray(deck)
        own: Ints | None = None
        if cards is not None:
            own = arguments.numbers(cards, len(deck), "card").reshape(np.shape(cards))
        if own is not None and (own.ndim != 2 or len(own) != len(self) or not own.size):
            raise InputError(f"cards must have a row of card numbers for each of the {len(self):,} machines")
        size = len(deck) if own is None else own.shape[1]
        count = arguments.count(passes, "passes") * size if lessons is None else arguments.count(lessons, "lessons")
        first = self._lessons_from.get(key, 0)

        shown, given = np.empty((2, len(self), count), np.int64)
        done = 0
        for order in lesson_order(self.seeds, size, first, first + count, shuffles=shuffles):
            span = slice(done, done := done + order.shape[1])
            shown[:, span] = order if own is None else np.take_along_axis(own, order, axis=1)
            given[:, span] = self._batch.train(tray, shown[:, span])
            self._lessons_from[key] = first + done
        return TrainingLog(shown, given, tray.answers[0, shown])

    def answers(self, deck: Deck, trial: int = 0) -> Ints:
        """Ask every machine about every card. This takes no machine time and changes nothing.

        Args:
            deck: The cards. Their own labels play no part.
            trial: Each number gives noise of its own, where the spec has any.

        Returns:
            [machines, cards]: an index into `labels`, or -1 for no answer.

        Raises:
            InputError: The cards are for a retina of another size.
        """
        tray = self._tray(deck, labelled=isinstance(deck, Deck) and set(deck.labels) <= set(self.labels))[1]
        return self._batch.probe(tray, arguments.count(trial, "trial"))

    def strike(self, kind: Fault, count: int) -> None:
        """Give a fault to so many parts of each machine: those that the spec's `faults` key of that name would choose.

        Raises:
            InputError: There is no such fault, or there are not so many parts.
        """
        parts = self.cabinet.faulty(arguments.fault(kind)).shape[1]
        if arguments.count(count, kind) > parts:
            raise InputError(f"{kind} cannot be {count:,}: there are {parts:,} such parts")
        self._batch.strike(kind, choose_parts(self.cabinet, kind, count))

    def settle(self) -> None:
        """Let any turn finish. Only an operator who does not wait for the motors leaves one under way."""
        self._batch.settle()

    def _tray(self, deck: Deck, *, labelled: bool = True) -> tuple[bytes, Tray]:
        """The same tray for every deck of the same content, so that the engine's caches serve and are never stale."""
        arguments.deck(deck, self.spec, self.labels if labelled else None)
        index_of = {label: index for index, label in enumerate(self.labels)}
        codes = np.array([index_of.get(label, 0) for label in deck.labels], np.int64)
        answers, light = codes[deck.answers], np.ascontiguousarray(deck.light)
        digest = hashlib.sha256(light.data)
        digest.update(answers.data)
        key = digest.digest()
        self._trays[key] = tray = self._trays.pop(key, None) or Tray(light[None].copy(), answers[None])
        if len(self._trays) > _MAX_KEPT_TRAYS:
            del self._trays[next(iter(self._trays))]
        return key, tray


def batch_seeds(
    spec: Spec, machines: int, seed: int, *, cards: int, lessons: int, engine: Engine | None
) -> list[Seeds]:
    """The seeds of each of `Ensemble.batches`."""
    most = _MOST_IN_A_BATCH[choose_engine(arguments.spec(spec), engine)]
    each_bytes = _bytes_of_parts(spec) + cards * (2 * spec.association.units + spec.cells + 32) + 32 * lessons
    seeds = member_seeds(arguments.seed(seed), 0, arguments.count(machines, "machines", least=1))
    return [seeds[part] for part in slices(machines, max(1, min(_BATCH_BYTES // each_bytes, most)))]


def _bytes_of_parts(spec: Spec) -> int:
    """Roughly what one machine takes, working arrays included."""
    return 24 * spec.wires + 128 * spec.association.units + 32 * spec.cells
