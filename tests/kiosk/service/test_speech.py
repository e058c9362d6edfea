import shutil
import threading
import wave

import pygame
import pytest

from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.service.mixer import Mixer
from markone.kiosk.service.speech import SpeechError, synthesise
from markone.ui.window import stop_display
from tests.kiosk.helpers import wait_for

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is absent")


@needs_espeak
def test_every_shipped_language_has_a_voice():
    for language in load_exhibit().languages:
        assert len(synthesise(language.text("menu.headline"), language.voice)) > 20_000


@needs_espeak
def test_text_is_never_an_option_or_markup(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert synthesise("-w out.wav", "en").startswith(b"RIFF")
    assert not list(tmp_path.iterdir())
    assert synthesise("a [[kaet]] b", "en") == synthesise("a   kaet   b", "en")
    assert synthesise("a \x0150S b", "en") == synthesise("a  50S b", "en")
    assert len(synthesise('a <break time="30s"/> b', "en")) < 10 * 44_100


@needs_espeak
def test_a_missing_voice_or_synthesiser_is_named(monkeypatch):
    with pytest.raises(SpeechError, match="voice 'xx'"):
        synthesise("hello", "xx")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SpeechError, match="espeak-ng is not installed"):
        synthesise("hello", "en")


@pytest.fixture
def mixer(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame.display.init()
    mixer = Mixer()
    mixer.check_device(0)
    yield mixer
    pygame.mixer.quit()
    stop_display()


def silence(path, seconds):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(int(16_000 * seconds)))
    return path


def test_a_recording_is_played_and_a_damaged_one_is_synthesised(mixer, tmp_path, monkeypatch):
    asked = []
    short = silence(tmp_path / "short.wav", 0.01).read_bytes()
    monkeypatch.setattr("markone.kiosk.service.mixer.synthesise", lambda text, voice: asked.append(text) or short)
    (tmp_path / "bad.wav").write_text("not a sound")
    long = silence(tmp_path / "long.wav", 60)
    mixer.say([["one", "en", str(tmp_path / "bad.wav")], ["two", "en", None], ["three", "en", str(long)]], True, 1)
    wait_for(lambda: not mixer.speak_on())
    assert asked == ["one", "two"]
    assert pygame.mixer.Channel(1).get_sound().get_length() == pytest.approx(60, abs=0.1)

    mixer.say([["stale", "en", None]], False, 1)
    mixer.say([["waits", "en", None]], False, 1)
    assert mixer.speak_on()
    assert pygame.mixer.Channel(1).get_busy()
    pygame.mixer.Channel(1).stop()
    wait_for(lambda: not mixer.speak_on())
    assert asked[2:] == ["waits"]


def test_a_press_breaks_off_speech_even_while_the_synthesiser_hangs(mixer, tmp_path, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("markone.kiosk.service.mixer.synthesise", lambda text, voice: released.wait(60))
    mixer.say([["slow", "en", None]], True, 1)
    assert mixer.speak_on()
    mixer.say([["next", "en", str(silence(tmp_path / "long.wav", 60))]], True, 1)
    assert not mixer.speak_on()
    assert pygame.mixer.Channel(1).get_busy()
    mixer.say([], True, 1)
    assert not pygame.mixer.Channel(1).get_busy()
    released.set()
