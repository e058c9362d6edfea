from dataclasses import replace

import numpy as np

import markone
from markone.cards.figures import letter_deck


def machine(name="mark-i", seed=1, labels="EX", **settings):
    """Settings are written `faults__stuck_motors=3`."""
    spec = markone.load_spec(name, {key.replace("__", "."): value for key, value in settings.items()})
    return markone.Machine(spec, list(labels), seed)


def deck(letters="EX"):
    return letter_deck(letters, copies=4, seed=3)


def altered(sound, part, **changes):
    """A new machine in which entries of a part's arrays are changed: `step_up_ticks={7: 8000}`."""
    arrays = {}
    for name, entries in changes.items():
        arrays[name] = getattr(getattr(sound.cabinet, part), name).copy()
        for index, value in entries.items():
            arrays[name].flat[index] = value
    cabinet = replace(sound.cabinet, **{part: replace(getattr(sound.cabinet, part), **arrays)})
    return markone.Machine.from_state(replace(sound.state, cabinet=cabinet))


def faulty(broken, kind):
    return np.flatnonzero(broken.cabinet.faulty(kind)).tolist()
