"""The Mark I: its controls, its lamps and its meters.

A card goes to the photocells, the relays follow them, and the R-units decide. The trainer's switch starts the motors.
Each of those four banks is a simpy process, and so are decay and the planned faults.
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from markone.cards.camera import expose
from markone.cards.card import Card, Polarity
from markone.cards.deck import Deck, Framing, Light
from markone.cards.display import pictures_html, summary_html, values_html
from markone.core.arrays import Bools, Floats, Ints
from markone.core.cabinet import Cabinet, Fault
from markone.core.projection import project
from markone.core.retina import FULL_LIGHT
from markone.core.shafts import STEP_TICKS
from markone.errors import InputError
from markone.machine import arguments
from markone.machine.assembly import planned_faults
from markone.machine.bank import Reporter
from markone.machine.clock import Clock, Rank, Steps
from markone.machine.events import EVENT_KINDS, Event, EventKind, Snapshot, Subscription
from markone.machine.inertial_motors import InertialMotorBank
from markone.machine.motors import MotorBank
from markone.machine.photocells import PhotocellBank
from markone.machine.r_units import RUnitBank
from markone.machine.relays import RelayBank, SlowRelayBank
from markone.machine.state import MachineState, Turn
from markone.machine.storage import read_machine, write_machine
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND, microseconds
from markone.wording import summarise

_Arguments = ParamSpec("_Arguments")
_Control = Callable[Concatenate["Machine", _Arguments], None]


def _control(method: _Control[_Arguments]) -> _Control[_Arguments]:
    """Lets whoever is listening by now hear all that the method does, as soon as it has returned."""

    @wraps(method)
    def heard(machine: "Machine", /, *positional: _Arguments.args, **named: _Arguments.kwargs) -> None:
        machine._notice_listeners()
        method(machine, *positional, **named)
        machine._clock.call_listeners()

    return heard


class Machine:
    """One machine with its own clock, which runs only in `advance`, `run_until` and `settle`.

    Parts are numbered from 0. Reading a lamp or a meter never changes a result. A machine can be copied and pickled at
    any instant; its listeners and its operator stay behind.

    Args:
        spec: The constants, from `load_spec`.
        labels: The answers that it can give, in the order of their codes.
        seed: Decides the wiring, the spread between parts and all noise.
        framing: "fit" centres and enlarges each picture's figure; "fixed" keeps its place and size.
        figure: Whether figures are "dark" or "light" on their ground; "auto" judges each picture.
        codes: A code of one's own: for each label, a 1 or 0 for each R-unit, such as {"E": "01", "X": "10"}.

    Raises:
        InputError: An argument is impossible, or there are too few R-units for the labels.
    """

    def __init__(
        self,
        spec: Spec,
        labels: Sequence[str],
        seed: int = 1,
        framing: Framing = "fit",
        figure: Polarity = "auto",
        *,
        codes: Mapping[str, str] | None = None,
    ) -> None:
        self._start_from(MachineState.new(spec, labels, seed, framing, figure, codes=codes))

    def _start_from(self, state: MachineState) -> None:
        self.spec, self.seed, self.framing, self.figure = state.spec, state.seed, state.framing, state.figure
        self.showings, self.lessons, self._zeroings = state.showings, state.lessons, state.zeroings
        self._cabinet, self._light = state.cabinet, state.light

        self._clock = clock = Clock(state.time_us)
        self._reporter = reporter = Reporter(clock)
        self._photocells = PhotocellBank(clock, reporter, state)
        relays = (
            SlowRelayBank
            if state.spec.association.pull_in_seconds or state.spec.association.drop_out_seconds
            else RelayBank
        )
        self._relays = relays(clock, reporter, state, self._photocells, lambda: self._r_units.notice_change())
        motors = InertialMotorBank if state.cabinet.shafts.inertia else MotorBank
        self._motors = motors(clock, reporter, state, lambda: self._r_units.notice_change())
        self._r_units: RUnitBank = RUnitBank(clock, reporter, state, self._relays, self._motors)
        clock.env.process(self._fail_as_planned())
        clock.env.process(self._decay_every_second())

    def __repr__(self) -> str:
        labels = self.labels if len(self.labels) <= 4 else f"{len(self.labels)} labels"
        return f"<Machine {self.spec.name!r} {labels}, seed {self.seed}, {self.lessons:,} lessons, at {self.time:g} s>"

    def _repr_html_(self) -> str:
        facts = {"spec": self.spec.name, "seed": self.seed, "labels": summarise(self.labels, 8)}
        facts |= {"lessons": f"{self.lessons:,}", "machine time": f"{self.time:,g} s"}
        facts |= {
            "A-units active": f"{self.active.sum():,} of {self.active.size:,}",
            "response": self.response or "none",
        }
        retina = "The photocells", pictures_html([("", self.lit.reshape(self.light.shape) * 1.0)])
        maps = values_html(project(self.cabinet, self.values))
        return summary_html("Machine", facts, retina, ("Its values, projected on the retina", maps))

    # Controls

    def show(self, picture: Card | Image | ArrayLike) -> None:
        """Put a card before the camera. The cells and relays then take their time to follow.

        Args:
            picture: A `Card`, a Pillow image or an array of 8-bit pixels, which the camera frames. Or an array of the
                retina's size: booleans set its cells as switches do, and light from 0 to 255, such as `figure_light`
                and a deck give, goes to `show_light`.

        Raises:
            InputError: It is none of these.
        """
        shown = arguments.picture(picture, self.spec)
        if isinstance(shown, Card):
            self.show_light(expose(shown.with_polarity(self.figure), self.framing, self.spec.retina.side))
        elif shown.dtype == bool:
            self._set_switches(shown)
        else:
            self.show_light(shown)

    @_control
    def show_light(self, light: ArrayLike, changed: bool = False) -> None:
        """Put up a card that is already framed.

        Args:
            light: Its light on each cell, in whole numbers from 0 to 255.
            changed: The last card was taken down, as the operator does. The cells then start afresh even if the
                picture is the same; otherwise showing it again leaves them on their way.
        """
        light = arguments.light(light, self.spec)
        self._reporter.report("show_light", None, light, *([True] if changed else []))
        showing = np.array([self.showings + 1])
        self._expose(self._cabinet.retina.place(light[None], self._cabinet.seeds, showing)[0], changed=changed)

    @_control
    def teach(self, label: str | None = None) -> None:
        """Throw the trainer's switch: judge the response at this instant, and start the motors that the rule calls for.

        Any turn under way ends where the shafts stand.

        Args:
            label: The right answer. Spontaneous training needs none.

        Raises:
            InputError: The machine has no such label.
        """
        cabinet, labels = self._cabinet, self._r_units.labels
        untold = label is None and cabinet.rule.mode == "spontaneous"
        answer = 0 if untold else labels.index(arguments.label(label, labels))
        self._reporter.report("teach", None, label)
        told = cabinet.rule.told(np.array([[answer]]), len(labels), cabinet.seeds, np.array([self.lessons]))
        self._reinforce(cabinet.code.states[told[0]])

    @_control
    def force(self, r_unit: int, state: bool) -> None:
        """Throw one R-unit's forcing switch: teach that unit alone to read 1 (True) or 0 (False).

        Switches that are thrown with no time between them act together. Otherwise any turn under way ends.
        """
        wanted = np.zeros((1, self._cabinet.code.r_units), np.int8)
        chosen = arguments.numbers([r_unit], wanted.size, "R-unit")
        wanted[0, chosen] = 1 if arguments.switch(state) else -1
        self._reporter.report("force", chosen, int(r_unit), bool(state))
        self._reinforce(wanted, alone=True)

    @_control
    def pulse(self, seconds: ArrayLike) -> None:
        """Give each motor current for its own time, upward if positive, as a test switch does. It counts as a lesson.

        Raises:
            InputError: A time is not finite, or there is neither one for all motors nor one for each.
        """
        pot, motors = self.spec.potentiometer, self.spec.association.units
        times = np.broadcast_to(arguments.values(seconds, motors, "time in seconds"), motors)
        self._reporter.report("pulse", None, times)
        self._motors.stop()
        self._count_lesson()
        ticks = np.rint((np.abs(times) - pot.lag_seconds).clip(0) / pot.slew_seconds * STEP_TICKS)
        self._motors.start((np.sign(times) * ticks).astype(np.int64)[None], self.lessons)

    @_control
    def stop(self) -> None:
        """Cut the motors' current."""
        self._reporter.report("stop")
        self._motors.stop()

    @_control
    def zero(self) -> None:
        """Start every motor back to the centre, which takes time."""
        self._reporter.report("zero")
        self._motors.stop()
        self._zeroings += 1
        self._motors.seek(self._cabinet.shafts.zero(self._cabinet.seeds, self._zeroings))

    @_control
    def set_values(self, values_volts: ArrayLike, units: ArrayLike | None = None) -> None:
        """Turn knobs by hand: at once, and no farther than their stops.

        Args:
            values_volts: One value, or one for each knob.
            units: The A-units whose knobs to turn; by default all.

        Raises:
            InputError: A value is not finite, or the values do not match the units.
        """
        positions, stop_ticks = self.positions, self._cabinet.shafts.stop_ticks
        chosen = arguments.numbers(np.arange(len(positions)) if units is None else units, len(positions), "A-unit")
        wanted = arguments.values(values_volts, len(chosen))
        self._reporter.report("set_values", chosen, wanted, chosen)
        positions[chosen] = np.rint(wanted * self.spec.ticks_per_volt).clip(-stop_ticks, stop_ticks)
        self._motors.place(positions[None])

    @_control
    def strike(self, kind: Fault, parts: ArrayLike) -> None:
        """Give some parts a fault from this instant.

        Args:
            kind: "dead_cells", "stuck_cells", "broken_wires", "dead_a_units", "stuck_motors" or "reversed_motors".
            parts: Their numbers.

        Raises:
            InputError: There is no such fault or part.
        """
        mask = self._cabinet.faulty(arguments.fault(kind)).copy()
        chosen = arguments.numbers(parts, mask.size, "part")
        self._reporter.report("strike", chosen if len(chosen) else None, kind, chosen)
        mask[0, chosen] = True
        self._refit(self._cabinet.with_faulty(kind, mask))

    @_control
    def repair(self, kind: Fault) -> None:
        """Mend every fault of one of the kinds that `strike` takes."""
        mask = self._cabinet.faulty(arguments.fault(kind))
        self._reporter.report("repair", None, kind)
        self._refit(self._cabinet.with_faulty(kind, np.zeros_like(mask)))

    # The clock

    @property
    def time(self) -> float:
        """Machine seconds."""
        return self._clock.now_us / US_PER_SECOND

    @property
    def time_us(self) -> int:
        """Machine time, exactly."""
        return self._clock.now_us

    @property
    def quiet_us(self) -> int:
        """When cells, relays and motors will all be at rest: now, if they are."""
        return max(self.time_us, self._relays.settled_us, self.turn.end_us if self.turn else 0)

    def advance(self, seconds: float) -> None:
        """Run the clock on by so many seconds, to the nearest microsecond."""
        self.run_until(self.time_us + microseconds(arguments.seconds(seconds)))

    def settle(self) -> None:
        """Run the clock until nothing moves."""
        self.run_until(self.quiet_us)

    @_control
    def run_until(self, time_us: int) -> None:
        """Run the clock up to and including this microsecond, which must not be past."""
        self._clock.run_until(arguments.count(time_us, "the time in microseconds", least=self.time_us))

    def perform(self, script: Generator[float, None, None]) -> None:
        """Have a generator work the controls as the clock runs. It yields the seconds to wait before it goes on."""

        def process() -> Steps:
            for seconds in script:
                yield self._clock.until(self.time_us + microseconds(arguments.seconds(seconds)), Rank.OPERATOR)

        self._clock.env.process(process())

    # Lamps and meters

    @property
    def labels(self) -> list[str]:
        """The answers that it can give, in the order of their codes. Assigning as many others renames them."""
        return list(self._r_units.labels)

    @labels.setter
    def labels(self, labels: Sequence[str]) -> None:
        if len(labels) != self._cabinet.code.labels:
            raise InputError(f"the machine has {self._cabinet.code.labels} labels, not {len(labels)}")
        self._r_units.labels = arguments.labels(labels)

    @property
    def cabinet(self) -> Cabinet:
        """The wiring, and every part's own constants and faults, to read."""
        return self._cabinet

    @property
    def light(self) -> Light:
        """[side, side]: what falls on the retina, from 0 to 255."""
        return self._light.copy()

    @property
    def lit(self) -> Bools:
        """[side, side]: the photocells that fire."""
        return self._photocells.lit.reshape(self._light.shape).copy()

    @property
    def active(self) -> Bools:
        """[A-units]: those that fire."""
        return self._relays.closed.flatten()

    @property
    def positions(self) -> Ints:
        """[A-units]: the shafts as they stand now, in ticks, of which 10,000 make a step."""
        return self._motors.positions().flatten()

    @property
    def values(self) -> Floats:
        """[A-units]: the shafts as they stand now, in volts."""
        travel_volts = self.spec.potentiometer.travel_volts
        return self.spec.volts(self.positions).clip(-travel_volts, travel_volts)

    @property
    def turn(self) -> Turn | None:
        """The run of the motors that is under way, if there is one."""
        return self._motors.turn

    @property
    def sums_volts(self) -> Floats:
        """[R-units in use]: what each receives."""
        return self.spec.volts(self._r_units.sums()[0])

    @property
    def answer(self) -> int:
        """The index of the response in `labels`, or -1."""
        return self._cabinet.code.decode_one(self._r_units.states())

    @property
    def response(self) -> str | None:
        """The label that the R-units name; None if one is undecided or their code is unused."""
        return self._r_units.response(self._r_units.states())

    def snapshot(self) -> Snapshot:
        """All the lamps and meters at this instant, and which motors turn."""
        states = self._r_units.states()
        return Snapshot(
            seconds=self.time,
            light=self.light,
            lit=self.lit,
            active=self.active,
            values_volts=self.values,
            driven=self._motors.driven[0],
            turning=self._motors.turning[0],
            sums_volts=self.sums_volts,
            states=states.flatten(),
            response=self._r_units.response(states),
        )

    def answers(self, cards: Deck | ArrayLike, trial: int = 0) -> Ints:
        """What the machine would answer with its shafts as they stand. This takes no time and changes nothing.

        Args:
            cards: A deck, or light as [cards, side, side].
            trial: Each number gives noise of its own, where the spec has any.

        Returns:
            [cards]: an index into `labels`, or -1 for no answer.
        """
        light = arguments.light(cards.light if isinstance(cards, Deck) else cards, self.spec, stacked=True)
        given: Ints = self._cabinet.probe(light, self._motors.positions(), arguments.count(trial, "trial"))[0]
        return given

    # Listening

    @property
    def listeners(self) -> list[Callable[[Event], object]]:
        """Functions that are called with every `Event`, at its exact time. They may give the machine commands."""
        return self._reporter.listeners

    def listen(self, listener: Callable[[Event], object], kinds: Iterable[EventKind]) -> Subscription:
        """Add a listener for some kinds of event alone. The machine runs faster if nobody hears cells or relays.

        Returns:
            What was added to `listeners`, and can be removed from it.

        Raises:
            InputError: There is no such kind.
        """
        chosen = frozenset(arguments.choice(kind, sorted(EVENT_KINDS), "kind of event") for kind in kinds)
        self.listeners.append(subscription := Subscription(listener, chosen))
        return subscription

    # State

    @property
    def state(self) -> MachineState:
        """The machine at this instant, as plain data."""
        return MachineState(
            spec=self.spec,
            labels=tuple(self.labels),
            framing=self.framing,
            figure=self.figure,
            cabinet=self._cabinet,
            time_us=self.time_us,
            showings=self.showings,
            lessons=self.lessons,
            zeroings=self._zeroings,
            light=self._light,
            ramps=self._photocells.ramps,
            resting_ticks=self._motors.resting,
            slack_ticks=self._motors.slack,
            turn=self.turn,
            armatures=self._relays.remember(),
        )

    @classmethod
    def from_state(cls, state: MachineState) -> Self:
        """A machine that carries on from `state`. Raises InputError if the state is impossible."""
        state.check()
        machine = cls.__new__(cls)
        machine._start_from(state)
        return machine

    def copy(self) -> Self:
        """A second machine that carries on exactly as this one would."""
        return self.from_state(self.state)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.state,)

    def save(self, path: str | Path, *, force: bool = True) -> None:
        """Store the machine as it stands. An earlier file is replaced whole or not at all, or without `force` kept.

        Raises:
            InputError: The file cannot be written.
        """
        write_machine(Path(path), self.state, force=force)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A machine stored by this release or an earlier one. It carries on exactly as the unbroken one does.

        Raises:
            InputError: The file cannot be read, is damaged, or is from a later release.
        """
        return cls.from_state(read_machine(Path(path))[0])

    # Inside the cabinet

    @_control
    def _set_switches(self, switches: Bools) -> None:
        self._reporter.report("show", None, switches)
        self._expose(switches * np.uint8(FULL_LIGHT))

    @_control
    def _run_while(self, condition: Callable[[], bool]) -> None:
        """For the operator, whose process sees to it that `condition` fails in the end."""
        self._clock.run_while(condition)
        self._clock.run_until(self.time_us)

    def _expose(self, light: Light, *, changed: bool = False) -> None:
        self._light = light
        self.showings += 1
        levels = self._cabinet.retina.levels(light[None, None], self._cabinet.seeds, np.array([self.showings]))
        self._relays.remember()
        self._photocells.expose(levels[0, 0], changed=changed)
        self._relays.follow()
        self._r_units.begin_showing(self.showings)

    def _reinforce(self, wanted: Ints, *, alone: bool = False) -> None:
        """Reinforce toward these states of the R-units. With `alone`, a unit with 0 is left as it is."""
        others = self._motors.drive_just_started() if alone else None
        self._motors.stop()
        cabinet = self._cabinet
        directions = cabinet.rule.directions(self._r_units.states(), wanted)
        if alone:
            directions = directions * (wanted != 0)
        self._count_lesson()
        if np.count_nonzero(directions) or others is not None:
            drive = cabinet.rule.drive(self._relays.closed, directions, cabinet.sets)
            if others is not None:
                drive = np.where(cabinet.sets.spread(wanted) != 0, drive, others)
            self._motors.start(drive, self.lessons)

    def _count_lesson(self) -> None:
        self.lessons += 1
        if share := self._cabinet.shafts.decay_per_lesson:
            self._decay(share, self.lessons)

    def _decay_every_second(self) -> Steps:
        while share := self.spec.potentiometer.decay_per_second:
            second = self.time_us // US_PER_SECOND + 1
            yield self._clock.until(second * US_PER_SECOND, Rank.DECAY)
            self._decay(share, second)

    def _decay(self, share: float, number: int) -> None:
        self._reporter.report("decayed")
        self._motors.place(self._cabinet.shafts.decayed(self._motors.positions(), share, number))

    def _fail_as_planned(self) -> Steps:
        if (strike_us := microseconds(self.spec.faults.strike_seconds)) > self.time_us:
            yield self._clock.until(strike_us, Rank.FAULTS)
            cabinet = self._cabinet
            for kind, mask in planned_faults(self.spec, cabinet).items():
                cabinet = cabinet.with_faulty(kind, cabinet.faulty(kind) | mask)
            self._reporter.report("faults_struck")
            self._refit(cabinet)

    def _refit(self, cabinet: Cabinet) -> None:
        self._cabinet = cabinet
        self._relays.remember()
        self._motors.refit(cabinet.shafts)
        self._photocells.refit(cabinet.retina)
        self._relays.refit(cabinet)

    def _notice_listeners(self) -> None:
        if self._reporter.refresh():
            for bank in (self._photocells, self._relays, self._motors, self._r_units):
                bank.notice_listeners()
