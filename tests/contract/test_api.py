"""The names that `import markone` gives."""

import inspect

import numpy as np
import pytest
from PIL import Image

import markone
from tests.contract.helpers import write_letters

PUBLIC = [name for name in dir(markone) if not name.startswith("_")]


def test_the_three_lists_of_names_agree():
    source = inspect.getsource(markone)
    assert sorted(markone._MODULE_OF) == PUBLIC
    for module, names in markone._NAMES_BY_MODULE.items():
        assert f"from markone.{module} import {', '.join(names)}\n" in source


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_documented(name):
    thing = getattr(markone, name)
    assert not thing.__doc__.startswith(f"{name}(")
    if inspect.isfunction(thing):
        assert "Args:" in thing.__doc__ or len(inspect.signature(thing).parameters) <= 2
        assert "Returns:" in thing.__doc__ or inspect.signature(thing).return_annotation is None
    else:
        members = {key: each for key, each in vars(thing).items() if not key.startswith(("_", "model_"))}
        assert [key for key, each in members.items() if isinstance(each, property) and not inspect.getdoc(each)] == []
        assert [key for key, each in members.items() if inspect.isfunction(each) and not inspect.getdoc(each)] == []


def test_reprs_are_short(tmp_path):
    folder, spec = markone.read_folder(write_letters(tmp_path, count=2)), markone.load_spec("worn")
    deck = folder.deck("fit")
    machine, ensemble = markone.Machine(spec, deck.labels), markone.Ensemble(spec, deck.labels, 2)
    operator, things = markone.Operator(machine, deck), [markone.Trace(machine)]
    machine.listeners.append(things.append)
    things += operator.run(2)
    setup = markone.load_setup("alphabet-1960", machines=1)
    small = markone.Machine(markone.load_spec("mark-i", {"association.units": 8}), "EX")
    things += [folder, spec, deck, machine, ensemble, operator, ensemble.train(deck), machine.state, machine.snapshot()]
    things += [
        markone.load_card(folder.files[0]),
        machine.turn,
        machine.cabinet,
        setup,
        markone.perform(setup, "claims"),
    ]
    things += [markone.selftest(small), markone.Perceptron(np.eye(2), np.array([True, False]))]
    assert [text[:60] for text in map(repr, things) if len(text) > 200 or " at 0x" in text] == []


def test_show_takes_pictures_and_drawn_figures(tmp_path):
    def lit(picture, **options):
        machine = markone.Machine(markone.load_spec(), "EX", **options)
        machine.show(picture)
        machine.settle()
        return machine.lit

    light, pixels = markone.figure_light("E"), markone.figure_picture("E")
    Image.fromarray(pixels).save(tmp_path / "e.png")
    assert np.array_equal(lit(light), light >= 128)
    assert np.array_equal(lit(light >= 128), light >= 128)
    from_file = lit(markone.load_card(tmp_path / "e.png"))
    assert 100 < from_file.sum() < 300
    for picture in (pixels, Image.fromarray(pixels), Image.fromarray(255 - pixels).convert("RGB")):
        assert np.array_equal(lit(picture), from_file)
    assert (lit(pixels, framing="fixed") != (light >= 128)).sum() <= 8


@pytest.mark.parametrize("level", [256, -1, 0.5, float("nan"), True])
def test_light_that_would_wrap_or_round_is_refused(level):
    machine = markone.Machine(markone.load_spec(), "EX")
    with pytest.raises(markone.InputError, match=r"from 0 .* to 255"):
        machine.show_light(np.full((20, 20), level))
    assert machine.showings == 0
