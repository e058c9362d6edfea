"""Speech, the access settings, prompts and arcade buttons, and what is counted of a visit."""

import json
from datetime import date

import pygame
import pytest

from markone.kiosk.checks.proofs import LEAST_ROOM, page_faults, speech_notes, stops
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.config.keys import Keys
from markone.kiosk.config.settings import IdleSettings, ScreenSettings, SpeechSettings
from markone.kiosk.screens.drawing import BenchPlaces
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.sound import Sound, Speaker
from markone.kiosk.view.layout import Access
from tests.kiosk.helpers import picture, shipped, visitor_at, words, written

ENGLISH = shipped().languages[0].words


class Listener(Speaker):
    """Keeps each group of utterances, with whether it interrupts."""

    def __init__(self):
        super().__init__()
        self.groups = []

    def say(self, utterances, interrupt, loudness):
        self.groups.append((utterances, interrupt))

    @property
    def last(self):
        return [utterance.text for utterance in self.groups[-1][0]]


def listening(*taps, **options):
    ear = Listener()
    return visitor_at(*taps, sound=Sound(60, ear), **options), ear


def at_the_card(visitor):
    """Select alone leads there from anywhere on the way."""
    for _ in range(8):
        if visitor.offered("ready_made"):
            return
        visitor.key("select")
    pytest.fail("the card was not reached")


def test_a_visit_begun_by_touch_is_silent_until_speech_is_asked_for():
    visitor, ear = listening("preferences")
    assert ear.groups == []
    visitor.tap("access.speech")
    assert ear.last == [ENGLISH["access.headline"], ENGLISH["access.subline"]]
    visitor.wait(3)
    assert len(ear.groups) == 1
    visitor.tap("start_over")
    assert ear.groups[1:] == [([], True)]


@pytest.mark.parametrize(("start", "by_key", "by_touch"), [("keys", 1, 0), ("asked", 0, 0), ("always", 1, 1)])
def test_the_curator_chooses_which_visits_start_with_speech(start, by_key, by_touch):
    changes = {"speech": SpeechSettings(start=start)}
    visitor, ear = listening(awake=False, changes=changes)
    visitor.wake()
    assert len(ear.groups) == by_touch
    visitor, ear = listening(awake=False, changes=changes)
    visitor.key("next")
    assert len(ear.groups) == by_key
    visitor.key("speech")
    assert bool(ear.last) != by_key


def test_each_choice_is_spoken_as_the_keys_reach_it_and_a_language_in_its_own_voice():
    visitor, ear = listening("preferences")
    visitor.key("speech")
    assert ear.last[0] == ENGLISH["speech.help"]
    assert ear.last[-1] == "English"
    visitor.key("next")
    assert ear.groups[-1] == ([("Русский", "ru", None)], True)
    for _ in range(4):
        visitor.key("next")
    assert ear.last == ["Larger text", "Off"]
    visitor.key("select")
    assert ear.last == ["Larger text", "On"]


def test_what_happens_by_itself_waits_and_listening_is_not_idleness():
    visitor, ear = listening(awake=False, changes={"idle": IdleSettings(seconds=10, warning_seconds=30)})
    visitor.key("next")
    visitor.wait(12)
    assert visitor.kiosk.screen_name != "warning"
    visitor.wait_for(lambda: visitor.kiosk.screen_name == "warning", 60)
    visitor.wait(1)
    assert ENGLISH["warning.headline"] in ear.last
    assert [interrupts for _, interrupts in ear.groups] == [True, False]


def test_recordings_are_found_by_key_and_values_and_a_borrowed_text_is_spoken_in_english(tmp_path):
    written(
        tmp_path,
        'name = "Deutsch"\naccess.subline = "Nur für Sie"\nteach.it_is = "Es ist {thing}"',
        "languages/de.toml",
    )
    for name in ("DE/Access.Subline.WAV", "DE/teach.it_is.X.ogg", "DE/teach.it_is.ogg", "DE/acess.headline.mp3"):
        written(tmp_path, "", f"voice/{name}")
    exhibit = load_exhibit(
        written(tmp_path, 'languages = ["de"]\n[speech]\nrecordings = "voice"\n[keys]\nit_is_a = "1"\nit_is_b = "2"')
    )
    changes = {"languages": exhibit.languages, "recordings": exhibit.recordings, "keys": exhibit.keys}
    visitor, ear = listening("preferences", "access.speech", changes=changes)
    assert ear.groups[0][0] == [
        (ENGLISH["access.headline"], "en", None),
        ("Nur für Sie", "de", str(tmp_path / "voice/DE/Access.Subline.WAV")),
    ]
    visitor.tap("back")
    at_the_card(visitor)
    visitor.key("select")
    visitor.wait(1)
    recordings = {each.text: each.recording for group, _ in ear.groups for each in group}
    assert (recordings["Es ist X"], recordings["Es ist O"]) == (str(tmp_path / "voice/DE/teach.it_is.X.ogg"), None)
    [note] = [note for note in speech_notes(exhibit) if "recordings" in note]
    assert note.endswith("acess.headline.mp3, teach.it_is.ogg")


def test_arcade_buttons_name_the_card():
    visitor, ear = listening(awake=False, changes={"keys": Keys(it_is_a="left ctrl", it_is_b="left alt")})
    at_the_card(visitor)
    for action in ("it_is_b", "it_is_a"):
        visitor.wait_for(lambda: visitor.offered("ready_made"))
        visitor.key("select")
        visitor.wait(1)
        visitor.key(action)
    assert [card.name for card in visitor.kiosk.screen.exercise.cards] == [1, 0]
    assert "Button A: It is X Button B: It is O" in " ".join(each.text for group, _ in ear.groups for each in group)


def test_a_guess_is_not_spoken_until_the_machine_has_made_it():
    visitor, ear = listening(awake=False, frame_seconds=1 / 60)
    visitor.key("select")
    visitor.key("select")
    visitor.key("select")
    visitor.wait_for(lambda: visitor.offered("ready_made"))
    visitor.wait(1)
    ear.groups.clear()
    visitor.key("select")
    visitor.wait(2)
    assert len(ear.groups) == 1
    assert ear.last[1:] == [ENGLISH["teach.guess"].format(thing="X"), "The card shows O.", "It is O"]


def test_the_invitation_suits_the_input():
    touch, press = ENGLISH["attract.touch"], ENGLISH["attract.touch_keys"]
    assert press in words(visitor_at(awake=False, changes={"screen": ScreenSettings(touch=False)}).kiosk)
    visitor = visitor_at(awake=False, frame_seconds=1, changes={"idle": IdleSettings(seconds=10, warning_seconds=5)})
    assert touch in words(visitor.kiosk)
    for act, invitation in (
        (lambda: visitor.key("next"), press),
        (visitor.wake, touch),
        (lambda: visitor.key("next"), touch),
    ):
        act()
        visitor.wait_for(lambda: visitor.kiosk.screen_name == "attract", 200)
        assert invitation in words(visitor.kiosk)


@pytest.mark.parametrize("size", [(960, 540), (540, 960)])
def test_the_settings_take_effect_and_end_with_the_visit(size):
    visitor = visitor_at("preferences", size=size)
    kiosk = visitor.kiosk

    def sizes():
        return {lettering.text: lettering.style.size for _, lettering in kiosk.page.words}

    usual, switch = sizes(), kiosk.targets()["access.lowered"]
    visitor.tap("access.speech", "access.high_contrast", "access.lowered", "access.larger_text")
    assert all(size > usual[text] for text, size in sizes().items())
    assert sizes()[ENGLISH["access.subline"]] >= 1.28 * usual[ENGLISH["access.subline"]]
    assert kiosk.targets()["access.lowered"] == switch
    assert kiosk.visit.access == Access(True, True, True, True)
    visitor.tap("start_over")
    assert kiosk.visit.access == Access()


def test_time_language_and_last_screen_are_counted_beside_the_days_of_an_earlier_release(tmp_path):
    written(tmp_path, json.dumps({"2026-05-01": {"visits": 3}}), "counts.json")
    counts = DailyCounts(tmp_path, lambda: date(2030, 1, 1))
    visitor = visitor_at("preferences", "language.ru", frame_seconds=0.5, counts=counts)
    if not visitor.offered("break"):
        visitor.tap("menu")
    visitor.tap("break")
    visitor.wait(30)
    last_press_seconds = visitor.seconds
    visitor.tap("preferences")
    visitor.wait_for(lambda: visitor.kiosk.screen_name == "attract", 100)
    counts.export(tmp_path / "counts.csv")
    names, old, new = (line.split(",") for line in (tmp_path / "counts.csv").read_text().split())
    assert old == ["2026-05-01", "3", *["0"] * (len(names) - 2)]
    today = dict(zip(names, new, strict=True))
    assert (today["language.ru"], today["ended.break"], int(today["seconds"])) == ("1", "1", round(last_press_seconds))


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1280, 720), (720, 1280)])
def test_every_screen_is_within_reach_fits_with_larger_text_and_can_be_heard(size):
    for _, stop, kiosk in stops(shipped(), size):
        if kiosk.screen_name != "attract":
            page = kiosk.page_for(LEAST_ROOM, by_keys=True)
            assert not list(page_faults(page)), stop
            assert page.narration, stop
            for name, target in page.targets.items():
                assert any(page.labels[name]), (stop, name)
                assert target.area.top >= size[1] / 3, (stop, name)


def test_high_contrast_reaches_the_instruments():
    visitor = visitor_at("teach", "x_and_o", "ready_made", size=(960, 540))
    visitor.wait(1)
    kiosk = visitor.kiosk

    def share_of_greys(place):
        area = kiosk.viewport.rect(*getattr(BenchPlaces.on(kiosk.page), place))
        brightest = pygame.surfarray.array3d(picture(kiosk).subsurface(area)).max(axis=2)
        return ((brightest > 40) & (brightest < 215)).mean()

    usual = [share_of_greys(place) for place in ("retina", "rack")]
    kiosk.visit.access = Access(high_contrast=True)
    assert share_of_greys("retina") < 0.6 * usual[0]
    assert share_of_greys("rack") < 0.6 * usual[1]
