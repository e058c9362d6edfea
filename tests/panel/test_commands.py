import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from markone.cards.figures import Pose, figure_picture
from markone.lab.setups import shipped_names
from markone.panel.app import FrontPanel
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.panel.helpers import letters

SMALL = "--size", "640x360"


def picture(name):
    with Image.open(name) as image:
        return np.asarray(image)


@pytest.mark.parametrize("driver", [None, "offscreen"])
def test_with_no_display_markone_says_so_learns_and_leaves_a_new_picture(tmp_path, driver):
    if driver is None and sys.platform != "linux":
        pytest.skip("only on Linux does an unset DISPLAY mean no screen")
    (tmp_path / "markone-panel.png").write_text("mine")
    bare = {key: value for key, value in os.environ.items() if not key.startswith(("SDL", "XDG", "DISPLAY", "WAYLAND"))}
    bare |= {"SDL_VIDEODRIVER": driver} if driver else {}
    done = subprocess.run([sys.executable, "-m", "markone"], cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("There is no display")
    assert "none in the last pass" in done.stdout
    assert (tmp_path / "markone-panel.png").read_text() == "mine"
    assert picture(tmp_path / "markone-panel-2.png").shape == (1080, 1920, 3)


def test_a_screenshot_is_repeatable_and_follows_the_options(cli):
    def shot(*options):
        assert cli("panel", "--screenshot", "p.png", "--force", "--size", "700x400", *options).code == 0
        return picture("p.png")

    first = shot("--at", 4.2)
    assert first.shape == (400, 700, 3)
    assert (shot("--at", 4.2) == first).all()
    for options in (["--seed", 2], ["--spec", "worn"], ["--set", "association.units=64"], ["--two-input"]):
        assert (shot("--at", 4.2, *options) != first).any()
    assert (shot("--at", 4.3) != first).any()
    assert cli("panel", "--screenshot", "p.png").code == 2


def test_a_machine_stored_in_mid_turn_carries_on_with_its_operator(tmp_path):
    unbroken = letters()
    unbroken.skip(4.2)
    unbroken.operator.save(tmp_path / "m.markone")
    opened = Playback(open_session(tmp_path / "m.markone", Options()))
    for playback in (unbroken, opened):
        playback.skip(100)
    assert opened.machine.values.tolist() == unbroken.machine.values.tolist()
    assert opened.unsaved


def test_a_folder_is_learned_and_its_notes_are_told(cli):
    for label in "LT":
        Path("cards", label).mkdir(parents=True)
        for turn in (-8, 0, 8):
            Image.fromarray(figure_picture(label, pose=Pose(turn_degrees=turn), pixels=80)).save(
                f"cards/{label}/{turn}.png"
            )
    Image.new("L", (50, 50), 200).save("cards/L/blank.png")
    done = cli("panel", "cards", *SMALL)
    assert "none in the last pass" in done.out
    assert "blank.png" in done.err

    playback = Playback(open_session("cards", Options()))
    playback.skip(5)
    assert playback.unsaved


@pytest.mark.slow
def test_a_record_plays_to_the_end_of_its_run(cli):
    assert cli("run", "left-right-1958", "--machines", 2).code == 0
    played = cli("replay", "left-right-1958/record.markone", "--panel")
    assert played.code == 0
    assert "40 cards" in played.err
    for number, source in enumerate(("left-right-1958", "left-right-1958/record.markone", "./left-right-1958")):
        assert cli("panel", source, "--screenshot", f"{number}.png", "--at", 99, *SMALL).code == 0
        assert (picture(f"{number}.png") == picture("0.png"))[140:].all(), "all but the easel: a record has no pictures"


def test_the_nameplate_claims_only_the_mark_is_own_experiments():
    assert "IBM 704" in Playback(open_session("left-right-1958", Options())).caveat
    assert not Playback(open_session("e-x-noise-1960", Options())).caveat


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in shipped_names() if not name.startswith("rosenblatt")])
def test_every_scenario_of_the_cabinet_opens(cli, name):
    assert cli("panel", name, "--screenshot", "p.png", "--at", 30, *SMALL).code == 0


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("panel --size 12x12", "--size"),
        ("panel --size large", "--size"),
        ("panel --at -1", "--at"),
        ("panel --at nan", "--at"),
        ("panel --screenshot p.jpg", "p.jpg"),
        ("panel alphabet-196", "alphabet-1960"),
        ("panel e.png", "e.png"),
        ("panel rosenblatt-1958-fig10", "markone run"),
        ("panel m.markone --seed 3", "m.markone"),
        ("panel cut.markone", "cut.markone"),
        ("panel --variant main", "--variant"),
        ("panel --two-input --spec worn", "--two-input"),
        ("film --out f.mp4", "f.mp4"),
        ("film --speed max", "--speed"),
        ("film --seconds 200", "--seconds"),
        ("film --seconds nan", "--seconds"),
        ("film m.markone", "without cards"),
        ("film --out taken.gif", "--force"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(cli, arguments, named):
    letters().machine.save("m.markone")
    Path("cut.markone").write_bytes(Path("m.markone").read_bytes()[:999])
    Path("taken.gif").touch()
    done = cli(*arguments.split())
    assert done.code == 2
    assert named in done.err
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize(("name", "options"), [("f.gif", []), ("f.WEBP", ["--speed", "1", "--at", 3.5])])
def test_a_film_moves_and_lasts_as_long_as_asked(cli, name, options):
    assert cli("film", "--out", name, "--seconds", 2, *SMALL, *options).code == 0
    with Image.open(name) as film:
        frames = [(np.asarray(each.convert("L"), int), each.info["duration"]) for each in ImageSequence.Iterator(film)]
    assert sum(duration for _, duration in frames) == 2000
    racks = [frame[50:230, 215:515] for frame, _ in frames]
    assert max((np.abs(rack - racks[0]) > 60).sum() for rack in racks) > 300


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("command", ["film --seconds 1 --out f.gif", "panel --screenshot f.png"])
def test_a_file_that_appears_during_the_work_is_replaced_only_with_force(cli, monkeypatch, command, force):
    path, compose = Path(command.split()[-1]), FrontPanel.compose
    monkeypatch.setattr(FrontPanel, "compose", lambda panel: (path.write_text("the first"), compose(panel))[1])
    done = cli(*command.split(), *SMALL, *(["--force"] if force else []))
    assert (done.code, "--force" in done.err) == ((0, False) if force else (2, True))
    assert (path.read_bytes() == b"the first") != force
    assert list(Path().iterdir()) == [path]
