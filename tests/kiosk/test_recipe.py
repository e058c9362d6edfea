"""The manual's recipe for a Raspberry Pi holds what users of the Pi 5 and of systemd found to be needed."""

import re
from configparser import ConfigParser
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "kiosk.md").read_text(encoding="utf-8")


def blocks(language):
    return "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", MANUAL))


def test_x_is_told_which_of_the_pi_5s_two_graphics_devices_drives_the_screen():
    [section] = re.findall(r'(?s)Section "OutputClass"\n(.*?)EndSection', blocks("text"))
    lines = {line.strip() for line in section.splitlines()}
    assert {'MatchDriver "vc4"', 'Driver "modesetting"', 'Option "PrimaryGPU" "true"'} <= lines


def test_what_sound_speech_and_right_to_left_text_need_is_installed():
    [packages] = re.findall(r"apt install (.*)", blocks("console"))
    assert {"alsa-utils", "espeak-ng", "libfribidi0"} <= set(packages.split())


def test_the_journal_is_asked_for_the_identifier_that_the_unit_sets():
    unit = ConfigParser()
    unit.read_string(blocks("ini"))
    assert re.findall(r"journalctl (\S+) (\S+)", MANUAL) == [("-t", unit["Service"]["SyslogIdentifier"])]
