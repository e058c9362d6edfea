import re
import shutil
from datetime import datetime

import pygame
import pytest
from hypothesis import given, settings
from PIL import Image

from markone.cards.figures import figure_picture
from markone.errors import InputError
from markone.files.toml import read_toml
from markone.kiosk.checks.proofs import missing_glyphs
from markone.kiosk.config.exhibit import EXAMPLE, exhibit_notes, load_exhibit
from markone.kiosk.config.settings import ExhibitSettings, read_settings
from markone.kiosk.service.state_folder import claim_state_folder
from markone.ui.language import DEFAULT_FONTS
from tests.files.helpers import damaged
from tests.kiosk.helpers import written


def add_cards(folder, **figures):
    for label, figure in figures.items():
        (folder / label).mkdir(parents=True)
        Image.fromarray(figure_picture(figure, pixels=80)).save(folder / label / "1.png")


def test_the_defaults_are_safe():
    exhibit = load_exhibit()
    assert exhibit.pin is None
    assert not exhibit.sound.attract
    assert (exhibit.idle.seconds, exhibit.idle.warning_seconds) == (60, 20)
    assert [language.code for language in exhibit.languages] == ["en", "ru", "zh-Hans", "zh-Hant"]
    assert exhibit.hours.is_open(datetime(2030, 1, 1, 23, 59, 59))


def test_the_example_shows_the_defaults():
    assert read_settings(EXAMPLE) == ExhibitSettings()


def test_the_example_shows_every_key_and_works_with_its_examples_switched_on(tmp_path):
    text = re.sub(r"(?m)^# (\[\S+\]$|\w+ = )", r"\1", EXAMPLE.read_text(encoding="utf-8"))
    path = written(tmp_path, re.sub(r'(?m)^title = "Teach.*', "", text).replace('pin = ""', 'pin = "0042"'))
    add_cards(tmp_path / "cards", cat="C", dog="D")
    written(tmp_path, "", "voice/en/menu.headline.wav")
    (tmp_path / "photographs").mkdir()
    for name in ("logo.png", "photographs/ours.jpg", "photographs/navy.jpg"):
        Image.new("RGB", (30, 20), "red").save(tmp_path / name)
    (tmp_path / "fonts").mkdir()
    shutil.copy(DEFAULT_FONTS.regular, tmp_path / "fonts/House-Regular.otf")
    shutil.copy(DEFAULT_FONTS.bold, tmp_path / "fonts/House-Bold.otf")

    exhibit = load_exhibit(path)
    english, russian, *_ = exhibit.languages
    assert set(read_toml(path)) == set(ExhibitSettings.model_fields)
    assert exhibit.pin == "0042"
    assert claim_state_folder(path) == tmp_path / "state"
    assert english.fonts.bold == tmp_path / "fonts/House-Bold.otf"
    assert [exhibit.card_name("cat", language) for language in (english, russian)] == ["cat", "кошка"]
    assert set(exhibit.titles) == {"en", "ru"}
    assert exhibit.keys.actions == ExhibitSettings().keys.actions
    assert missing_glyphs(exhibit) == []


def test_a_file_as_notepad_saves_it_gives_the_same(tmp_path):
    text = 'title = "Перцептрон"\n[idle]\nseconds = 45\n'
    (tmp_path / "notepad.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_settings(tmp_path / "notepad.toml") == read_settings(written(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('titel = "x"', "did you mean 'title'"),
        ("[idle]\nseconds = 2", "idle.seconds cannot be 2: it must be at least 10 and at most 3,600"),
        ("[sound]\nvolume = 150", "at least 0 and at most 100"),
        ("[sound]\nvolume = 0.6", "per cent"),
        ("[sound]\nvolume = true", "sound.volume"),
        ("[staff]\npin = 1234", "4 to 8 digits, in quotes"),
        ('[staff]\npin = ""', "4 to 8 digits"),
        ('[hours]\ndaily = "9am-5pm"', "24-hour clock"),
        ('[hours]\nfriday = "10:00-10:00"', "hours.friday: .* opens and closes at once"),
        ('[hours]\nmondy = "closed"', "did you mean 'monday'"),
        ('[keys]\nnext = "rigth"', "did you mean 'right'"),
        ('[keys]\nnext = "a"\nselect = "A"', "given to both next and select"),
        ("[keys]\nselect = []", "select is left with no key"),
        ('languages = ["en", "rus"]', "did you mean 'ru'"),
        ('languages = ["en", "en"]', "'en' is given twice"),
        ("languages = []", "languages"),
        ('chapters = ["xr"]', "did you mean 'xor'"),
        ('title = { fr = "x" }', "'fr' is not one of this exhibit's languages"),
        ('title = " "', "title"),
        ('[fonts.en]\nfont = "gone.ttf"', "no font file .*gone.ttf"),
        ('[fonts.en]\nfont = "exhibit.toml"', "not a TrueType or OpenType font"),
        ('cards = "gone"', "gone"),
        ('cards = "a\\u0000"', "cards"),
        ('cards = "C:\\new"', "write paths with /"),
        ('[card_names.ru]\ncat = "x"', "no folder of cards"),
        ('spec = "mark-1"', "did you mean 'mark-i'"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_exhibit(written(tmp_path, text))


def test_a_machine_that_the_screens_cannot_show_is_refused():
    with pytest.raises(InputError, match=r"association\.units to be 512, not 256"):
        load_exhibit(spec_settings={"association.units": 256})


def test_a_constant_that_the_exhibit_sets_is_never_silently_dropped(tmp_path):
    with pytest.raises(InputError, match="slew_seconds cannot be set"):
        load_exhibit(spec_settings={"potentiometer.slew_seconds": 3})
    written(tmp_path, "[potentiometer]\nslew_seconds = 3", "slow.toml")
    exhibit = load_exhibit(written(tmp_path, 'spec = "slow.toml"\n[staff]\npin = "4711"'))
    (remark,) = exhibit_notes(exhibit)
    assert "potentiometer.slew_seconds is not used" in remark


@pytest.mark.parametrize(
    ("day", "time", "is_open"),
    [
        (3, "09:59", False),
        (3, "10:00", True),
        (3, "17:29", True),
        (3, "17:30", False),
        (4, "14:00", False),
        (4, "23:59", True),
        (5, "00:59", True),
        (5, "01:00", False),
        (0, "01:30", True),
        (0, "12:00", False),
    ],
)
def test_opening_hours_run_past_midnight_even_into_a_closed_day(tmp_path, day, time, is_open):
    text = '[hours]\ndaily = "10.00 \u2013 17.30"\nmonday = "Closed"\nfriday = "9:00-13:00, 18:00-01:00"\n'
    hours = read_settings(written(tmp_path, text + 'sunday = "20:00-02:00"')).hours
    assert hours.is_open(datetime.fromisoformat(f"2024-01-0{day + 1} {time}")) == is_open


@pytest.mark.parametrize(
    ("hours", "meant"),
    [
        ("10:00-5:00", "10:00-17:00"),
        ("9.30 \u2013 05.30", "09:30-17:30"),
        ("12:00-1:00", "12:00-13:00"),
        ("18:00-9:00", "18:00-21:00"),
        ("14:00-11:00", "14:00-23:00"),
        ("18:00-12:00", "18:00-24:00"),
        ("18:00-12:30", "18:00-00:30"),
        ("1:00-5:00", "13:00-17:00"),
        ("9:00-12:00, 1:30-5:00", "13:30-17:00"),
        ("10:00-13:00, 07:00-09:00", "19:00-21:00"),
    ],
)
def test_hours_that_may_be_by_the_12_hour_clock_are_refused_with_the_likely_meaning(tmp_path, hours, meant):
    with pytest.raises(InputError, match=f'hours.sunday: .* is ambiguous.* "{meant}"'):
        read_settings(written(tmp_path, f'[hours]\nsunday = "{hours}"'))


@pytest.mark.parametrize(
    ("hours", "open_hours"),
    [
        ("18:00-01:00", [0, *range(18, 24)]),
        ("18:00-1:00", [0, *range(18, 24)]),
        ("10:00-00:00", range(10, 24)),
        ("20:00-09:00", [*range(9), *range(20, 24)]),
        ("6:00-22:00", range(6, 22)),
        ("9:00-12:00", range(9, 12)),
        ("01:00-05:00", range(1, 5)),
        ("10:00-24:00, 00:00-05:00", [*range(5), *range(10, 24)]),
    ],
)
def test_hours_that_are_clear_are_taken_as_written(tmp_path, hours, open_hours):
    taken = read_settings(written(tmp_path, f'[hours]\ndaily = "{hours}"')).hours
    assert [hour for hour in range(24) if taken.is_open(datetime(2030, 1, 2, hour))] == list(open_hours)


def test_arcade_buttons_take_their_keys_from_the_defaults(tmp_path):
    actions = read_settings(written(tmp_path, '[keys]\nnext = ["Left Ctrl", "space"]\nlanguage = 5')).keys.actions
    assert [actions[key] for key in (pygame.K_LCTRL, pygame.K_SPACE, pygame.K_5)] == ["next", "next", "language"]
    assert actions[pygame.K_RETURN] == "select"
    assert pygame.K_RIGHT not in actions


def test_twenty_millimetres_follow_the_diagonal(tmp_path):
    screen = read_settings(written(tmp_path, "[screen]\ndiagonal_inches = 24")).screen
    assert 1920 / screen.pixels_per_mm((1920, 1080)) == pytest.approx(531.3, abs=0.1)


@settings(max_examples=150)
@given(content=damaged(EXAMPLE.read_bytes()))
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged-exhibit.toml"
    path.write_bytes(content)
    try:
        outcome = read_settings(path).idle.seconds >= 10
    except InputError as error:
        outcome = path.name in str(error)
    assert outcome
