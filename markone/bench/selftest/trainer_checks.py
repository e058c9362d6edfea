"""The trainer: which motors a lesson turns, which way, and for how long.

For each trial the knobs are first run to one side, so that the R-units all read 1 or all read 0, and each gear is
engaged the way that it should turn. A shaft's turn is counted in its own measured steps, so that a faulty motor does
not fail these checks too.
"""

from dataclasses import dataclass, replace

import numpy as np

from markone.bench.rig import SPREAD_DEVIATIONS, SPREAD_MARGIN
from markone.bench.selftest.checks import Check, Finding, around, count_faults, judge, largest_size
from markone.bench.selftest.motor_checks import MotorResults
from markone.bench.selftest.technician import Technician
from markone.bench.selftest.wiring_checks import WireSurvey
from markone.core.arrays import Bools, Floats, Ints
from markone.core.rule import Rule
from markone.core.source_sets import SourceSets

_PRESET_STEPS = 4
_MOST_LABELS = 8
_TURNED = 0.25
"""The least share of a step that counts as a turn."""
_GAMMA_ACTIVITY = 0.4


@dataclass(frozen=True)
class _Trial:
    label: int | None
    """The label taught, or None where the forcing switches were used."""
    wanted: Ints
    states: Ints
    response: str | None
    active: Bools
    engaged: Ints
    moved_volts: Floats
    steps: Floats
    """[motors]: each turn in that motor's own steps, as if its leads were right; NaN where it cannot be told."""
    ways: Floats
    """[R-units]: the way that each one's active shafts turned, or 0; NaN where it cannot be told."""


def measure_trainer(technician: Technician, survey: WireSurvey, motors: MotorResults) -> list[Check]:
    """Teach and force both a right and a wrong response, and force under cards that fire every A-unit."""
    blueprint, training = technician.blueprint, technician.blueprint.data_sheet.training
    rule = Rule(training.mode, training.reinforcement, 0)
    ones, busiest, covering = np.ones(blueprint.r_units, np.int64), survey.busiest_card(), survey.covering_cards()
    # A trainer who may slip cannot be held to the code.
    taught = 0 if training.wrong_label_rate else min(blueprint.code.labels, _MOST_LABELS)
    trials = []
    for side, cards in ((1, covering[::2]), (-1, covering[1::2])):
        for label in np.linspace(0, blueprint.code.labels - 1, taught).round().astype(int).tolist():
            trials.append(_try(technician, motors, rule, busiest, side, blueprint.code.states[label], label))
        for card, wanted in [(busiest, side), (busiest, -side), *((card, -side) for card in cards)]:
            trials.append(_try(technician, motors, rule, card, side, wanted * ones))

    inverted, code = _code(technician, rule, trials)
    checks = [_rule(technician, rule, trials, inverted), code, _pulse_length(technician, trials, motors)]
    sound = all(check.passed for check in checks)
    idle = [
        (trial.ways[blueprint.r_unit_of] == 0) | (~trial.active & (rule.reinforcement == "alpha")) for trial in trials
    ]
    creep = np.where(idle, np.abs([trial.moved_volts for trial in trials]), np.nan)
    missed = [
        trial.active & (trial.ways[blueprint.r_unit_of] * trial.steps < _TURNED) & (trial.engaged != 0)
        for trial in trials
    ]
    reinforced = [np.abs(trial.ways[blueprint.r_unit_of]) == 1 for trial in trials]
    unconnected = [
        Finding((motor,), f"motor {motor} turns on its own pulses, but not when its A-unit is reinforced")
        for motor in np.flatnonzero(np.logical_and(missed, reinforced).any(axis=0)).tolist()
        if SPREAD_DEVIATIONS * technician.pot.step_noise < 1 - _TURNED
    ]
    return [
        *checks,
        count_faults("reinforced motors", "motor", unconnected),
        judge("idle motors", "motor", "V", 0, creep, (0, technician.still_volts), largest_size),
        _gamma(technician, survey, motors, rule, sound),
    ]


def _try(
    technician: Technician,
    motors: MotorResults,
    rule: Rule,
    card: Bools,
    side: int,
    wanted: Ints,
    label: int | None = None,
) -> _Trial:
    rig, pot, sets = technician.rig, technician.pot, SourceSets(technician.blueprint.r_unit_of)
    technician.show(card)
    active, planned = rig.active, rule.directions(np.full_like(wanted, side), wanted)
    planned = np.where(planned != 0, planned, -side)
    engaged = sets.spread(planned) * np.where(active, 1, -1 if rule.reinforcement == "gamma" else 0)
    technician.bring_to(side * min(_PRESET_STEPS * pot.step_volts, technician.span_volts / 2), pot.step_volts)
    ready = np.abs(technician.engage(engaged * technician.leads)[0]) > technician.still_volts
    before, states, response = technician.values.read(), rig.r_unit_states, rig.response
    if label is None:
        for r_unit, state in enumerate(wanted.tolist()):
            after = technician.rest(rig.force(r_unit, state > 0))
    else:
        after = technician.rest(rig.teach(rig.labels[label]))
    moved = after - before
    step = np.where(moved > 0, motors.step_volts[0], motors.step_volts[1])
    clear = (
        np.maximum(np.abs(before), np.abs(after)) < technician.span_volts * (1 - SPREAD_MARGIN) - technician.still_volts
    )
    told = clear & ready & (step * _TURNED > technician.still_volts / 2)
    # If the knobs could not be run to their side, a turn may be due against the gears.
    told &= sets.spread(rule.directions(states, wanted) != -planned)
    steps = np.where(told, moved * technician.leads / step, np.nan)
    ways = np.full(len(wanted), np.nan)
    for r_unit in np.unique(sets.r_unit_of[active & told]).tolist():
        turn = np.median(steps[active & told & (sets.r_unit_of == r_unit)])
        ways[r_unit] = np.sign(turn) * (abs(turn) > _TURNED)
    return _Trial(label, wanted, states, response, active, engaged, moved, steps, ways)


def _code(technician: Technician, rule: Rule, trials: list[_Trial]) -> tuple[set[tuple[int, int]], Check]:
    """The (label, R-unit) pairs that are taught the wrong way round; and the check, response lamps included."""
    code, labels = technician.blueprint.code, technician.rig.labels
    turns: dict[int, Floats] = {}
    for trial in trials:
        if trial.label is not None and rule.mode != "spontaneous":
            turns[trial.label] = turns.get(trial.label, np.zeros(code.r_units)) + np.nan_to_num(trial.ways)
    inverted = {
        (label, r_unit)
        for label, turn in turns.items()
        for r_unit in np.flatnonzero(turn * code.states[label] < 0).tolist()
    }
    findings = []
    for label, r_unit in sorted(inverted):
        bit = int(code.states[label, r_unit] > 0)
        text = f"teaching {labels[label]!r} takes R-unit {r_unit} toward {1 - bit}, and its code has {bit}"
        findings.append(Finding((r_unit,), text))
    for trial in trials:
        answer = code.decode_one(trial.states[None])
        if trial.response != (due := labels[answer] if answer >= 0 else None):
            findings.append(Finding((), f"the response is {trial.response!r} where the R-units' lamps name {due!r}"))
    findings = list(dict.fromkeys(findings))
    return inverted, Check("code", "R-unit", "faults", 0, len(findings), tuple(findings))


def _rule(technician: Technician, rule: Rule, trials: list[_Trial], inverted: set[tuple[int, int]]) -> Check:
    findings, judged = {}, np.zeros(technician.blueprint.r_units, bool)
    for trial in trials:
        flips = np.array([-1 if (trial.label, r_unit) in inverted else 1 for r_unit in range(len(judged))])
        due, told = rule.directions(trial.states, trial.wanted * flips), ~np.isnan(trial.ways)
        judged |= told
        switch = "its forcing switch" if trial.label is None else "the trainer's switch"
        for r_unit in np.flatnonzero(told & (trial.ways != due)).tolist():
            fault = "is reinforced the wrong way" if due[r_unit] else "is reinforced although it is right"
            text = f"R-unit {r_unit} {fault if trial.ways[r_unit] else 'is not corrected'} by {switch}"
            findings[text] = Finding((r_unit,), text)
    note = "" if judged.all() else f"{(~judged).sum()} of {len(judged)} R-units could not be tried"
    count = len(findings) if judged.any() else None
    return Check("learning rule", "R-unit", "faults", 0, count, tuple(findings.values()), note)


def _pulse_length(technician: Technician, trials: list[_Trial], motors: MotorResults) -> Check:
    """By how far the trainer's pulse turns the shafts, against pulses of a known length."""
    pot, r_unit_of = technician.pot, technician.blueprint.r_unit_of
    nominal = pot.lag_seconds + pot.slew_seconds
    turns = np.concatenate(
        [np.abs(trial.steps[trial.active & (trial.ways[r_unit_of] == trial.engaged)]) for trial in trials]
    )
    if not (turns := turns[turns > _TURNED]).size:
        return Check("pulse length", "motor", "s", nominal, None)
    step_seconds = float(technician.full_speed_seconds(pot.slew_seconds))
    measured = round(nominal + (float(np.median(turns)) - 1) * step_seconds, 9)
    error = technician.still_volts / np.nanmedian(motors.step_volts) + 2 * SPREAD_DEVIATIONS * pot.step_noise / np.sqrt(
        turns.size
    )
    findings: tuple[Finding, ...] = ()
    if abs(measured - nominal) > SPREAD_MARGIN * nominal + error * step_seconds + 1e-6:
        findings = (Finding((), f"the trainer's pulse turns the shafts as one of {measured:.3g} s would"),)
    return Check("pulse length", "motor", "s", nominal, measured, findings)


def _gamma(technician: Technician, survey: WireSurvey, motors: MotorResults, rule: Rule, sound: bool) -> Check:
    """One gamma reinforcement must keep each source set's total and, if the trainer is `sound`, be a whole step."""
    rig, pot, blueprint = technician.rig, technician.pot, technician.blueprint
    drifts, tolerances = np.full((2, blueprint.r_units), np.nan), np.full(blueprint.r_units, np.nan)
    has_selector = "gamma" in rig.info.features
    if has_selector or rule.reinforcement == "gamma":
        rig.select("gamma" if has_selector else None, decay=False)
        card = survey.lit[np.abs(survey.shares() - _GAMMA_ACTIVITY).max(axis=1).argmin()]
        trial = _try(
            technician, motors, replace(rule, reinforcement="gamma"), card, -1, np.ones(blueprint.r_units, int)
        )
        rig.select(decay=False)
        own_step, speed = (np.where(trial.moved_volts > 0, *each) for each in (motors.step_volts, motors.speeds))
        due, told = rule.directions(trial.states, trial.wanted), ~np.isnan(trial.steps * speed)
        for r_unit in range(blueprint.r_units):
            on, off = (blueprint.r_unit_of == r_unit) & [trial.active, ~trial.active]
            if not ((on & told).any() and (off & told).any() and (due[r_unit] == trial.engaged[on]).all()):
                continue
            share = on.sum() / off.sum()
            whole_seconds, back_seconds = technician.full_speed_seconds(pot.slew_seconds * np.array([1, share]))
            back_steps = 1 + (back_seconds - whole_seconds) * speed / own_step
            forward, back = trial.steps[on & told].mean(), (trial.steps / back_steps)[off & told].mean()
            total_volts = on.sum() * pot.step_volts
            drifts[:, r_unit] = total_volts * (forward + back), total_volts * (forward - due[r_unit]) if sound else 0
            meter = technician.still_volts * (1 / own_step[on & told]).mean() * (1 + 1 / share)
            noise = 2 * SPREAD_DEVIATIONS * pot.step_noise / np.sqrt(min((on & told).sum(), (off & told).sum()))
            tolerances[r_unit] = total_volts * (SPREAD_MARGIN + meter + noise + 2e-6 / pot.slew_seconds / min(share, 1))
    return judge("gamma conservation", "R-unit", "V", 0, drifts, around(0, tolerances), largest_size)
