"""Every command and public call, on a small input and on one ten times as large, with the slowest first.

    python benchmarks/commands.py [NAME ...] [--release PATH_OF_MARKONE_1.0.0]

Times are CPU seconds, child processes included. A command's time includes its start; a call's does not. "peer" and
"1.0.0" are their time over ours on the large input. "silent" is the longest wall time in which a command printed
nothing. It needs a POSIX system and the extra `dev`.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw


class Row(NamedTuple):
    small: int
    """The `n` of the small input; 0 if the input has no size."""
    work: str
    setup: str = ""
    """Not timed. For a command, the lines that start with `markone` are commands too."""
    peer: str = ""


DECODE = "[Image.open(path).load() for path in Path('cards').glob('*/*')]"
PARSE = "list(csv.reader(open('table.csv')))"
SINGLE_LAYER = "Linear(max_iter=10, tol=None).fit(X, y)"
LOG = "markone export --spec worn --out tables\nmarkone log tables --cards {n} --out table.csv"
UNITS = "--spec ideal --set association.units={n}"

COMMANDS = {
    "help": Row(0, "--help"),
    "list": Row(0, "list"),
    "new": Row(0, "new mine.toml --from alphabet-1960"),
    "spec": Row(0, "spec --spec worn"),
    "theory": Row(30, "theory pc --lit 0.3 --excitatory {n} --inhibitory {n} --threshold 2 --overlap 0.4"),
    "textbook": Row(200, "textbook table.csv --passes 10", "table(n)", f"X, y = load_table(); {SINGLE_LAYER}"),
    "textbook-pocket": Row(100, "textbook table.csv --passes 10 --pocket --plot plane.png", "table(n)"),
    "train": Row(60, "train cards", "cards(n)", DECODE),
    "train-photographs": Row(4, "train cards", "cards(n, pixels=2000, kind='jpg')", DECODE),
    "classify": Row(
        60, "classify m.markone cards", "cards(n)\nmarkone train cards --passes 1 --save m.markone", DECODE
    ),
    "look": Row(40, "look cards --contact-sheet sheet.png", "cards(n)", DECODE),
    "cut": Row(40, "cut page.png --out cards", "page(n)"),
    "panel": Row(100, "panel alphabet-1960 --screenshot panel.png --at {n}"),
    "film": Row(1, "film alphabet-1960 --out film.webp --seconds {n} --size 640x360"),
    "run": Row(100, "run alphabet-1960 --machines {n} --out run"),
    "run-worn": Row(20, "run alphabet-1960 --spec worn --machines {n} --json"),
    "replay": Row(100, "replay run/record.markone", "markone run alphabet-1960 --machines {n} --out run"),
    "claims": Row(1, "claims alphabet-1960 e-x-noise-1960 xor rosenblatt-1958-fig5 --machines {n}"),
    "sweep": Row(2, "sweep eight-letters-1960 --machines 4 --vary photocell.noise=0.01..0.2/{n} --out sweep"),
    "calibrate": Row(2, "calibrate --samples {n} --machines 1 --out calibration"),
    "fidelity": Row(0, "fidelity --machines 1 --out fidelity.md"),
    "kiosk": Row(1, "kiosk --soak {n}"),
    "selftest": Row(100, f"selftest {UNITS} --out report"),
    "trace": Row(10, "trace --spec worn --cards {n} --out trace"),
    "export": Row(500, f"export {UNITS} --out tables"),
    "import": Row(500, "import tables --save m.markone", f"markone export {UNITS} --out tables"),
    "log": Row(30, "log --spec worn --cards {n} --out table.csv"),
    "compare": Row(30, "compare table.csv --machine tables", LOG, PARSE),
    "fit": Row(30, "fit table.csv --machine tables --out fitted", LOG, PARSE),
    "serve": Row(2000, "serve --speed max", "Path('input').write_text('*IDN?\\n' * n)"),
    "responder": Row(50, "responder --set association.units={n} --out main.py"),
}

EACH = "for _ in range(n): "
DECK = "deck = letter_deck('EX', copies=50, shift_cells=3); machine = Machine(load_spec('mark-i'), deck.labels); "
TAUGHT = DECK + "commands = record(machine); Operator(machine, deck).run(n)"
DIGITS = "X, y = pictures(n); "

CALLS = {
    "load_spec": Row(20, EACH + "load_spec('worn', {'association.threshold': 3})"),
    "load_setup": Row(10, EACH + "load_setup('alphabet-1960')"),
    "perform": Row(50, "perform(setup)", "setup = load_setup('alphabet-1960', machines=n)"),
    "markone.run": Row(20, "run('eight-letters-1960', machines=n)"),
    "RunResult": Row(20, "result.plot(); result.write(f'run{n}', force=True)", "result = run('xor', machines=n)"),
    "Machine": Row(20, EACH + "Machine(machine.spec, 'EX').copy(); Machine.from_state(machine.state)", DECK),
    "Machine.save": Row(10, EACH + "machine.save('m.markone'); Machine.load('m.markone')", DECK),
    "Machine.teach": Row(
        200,
        "for card in range(n): machine.show(deck.light[card % 100]); machine.settle(); machine.teach('EX'[card % 2]); "
        "machine.advance(0.1); machine.snapshot(); machine.run_until(machine.time_us + 10**6)",
        DECK + "machine.listen(lambda event: None, ['motor_on'])",
    ),
    "Machine.pulse": Row(
        100,
        EACH + "machine.force(0, 1); machine.stop(); machine.pulse(np.full(512, 0.1)); machine.zero(); "
        "machine.set_values(np.ones(512)); machine.strike('dead_cells', [1]); machine.repair('dead_cells')",
        DECK,
    ),
    "Machine.perform": Row(2000, "machine.perform(0.1 for _ in range(n)); machine.advance(n)", DECK),
    "Machine.answers": Row(20, EACH + "machine.answers(deck)", DECK),
    "Operator": Row(500, "Operator(machine, deck).run(n)", DECK),
    "play": Row(300, "play(again, commands); again.settle()", TAUGHT + "; again = Machine(machine.spec, 'EX')"),
    "Ensemble": Row(
        50,
        "many = Ensemble(machine.spec, 'EX', n); many.train(deck, 10); many.answers(deck); many.take([0]).machine(0)",
        DECK + "X, y = deck.light.reshape(len(deck), -1), deck.answers",
        EACH + SINGLE_LAYER + ".predict(X)",
    ),
    "Ensemble.batches": Row(100, "for many in Ensemble.batches(machine.spec, 'EX', n): many.train(deck)", DECK),
    "MarkIClassifier.fit": Row(300, "MarkIClassifier().fit(X, y)", DIGITS, SINGLE_LAYER),
    "MarkIClassifier.predict": Row(
        2000,
        "ours.predict(X); ours.decision_function(X[:1])",
        DIGITS + "ours, theirs = (each().fit(X[:99], y[:99]) for each in (MarkIClassifier, Linear))",
        "theirs.predict(X)",
    ),
    "Perceptron": Row(300, "Perceptron(X, y % 2).run(10)", DIGITS, "Linear(max_iter=10, tol=None).fit(X, y % 2)"),
    "separate": Row(200, "separate(X, y % 2)", DIGITS),
    "read_folder": Row(20, "read_folder('cards').deck('fit')", "cards(n)", DECODE),
    "load_card": Row(20, "for path in Path('cards').glob('*/*'): expose(load_card(path))", "cards(n)", DECODE),
    "card_from_image": Row(20, EACH + "card_from_image(image)", "image = scribble(3, 100, np.random.default_rng(n))"),
    "card_from_strokes": Row(50, EACH + "expose(card_from_strokes([[(0.2, 0.2), (0.7, 0.8), (0.7, 0.2)]]))"),
    "figure_light": Row(500, "for turn in range(n): figure_light('E', pose=Pose(1, 1, turn / 99))"),
    "figure_picture": Row(20, "for turn in range(n): figure_picture('E', pose=Pose(1, 1, turn / 99))"),
    "letter_deck": Row(200, "letter_deck('EX', copies=n, shift_cells=2, turn_degrees=9)"),
    "markone.selftest": Row(50, "selftest(Machine(load_spec('ideal', {'association.units': n}), 'EX'))"),
    "markone.compare": Row(10, "compare('table.csv', machine, Tolerances())", DECK + "write_log(n)", PARSE),
    "Trace": Row(
        3, "t = Trace(machine); Operator(machine, deck).run(n); write_vcd(Path(f'{n}.vcd'), t, t.end_us)", DECK
    ),
    "SimulatedRig": Row(200, "rig = SimulatedRig(machine)\n" + EACH + "rig.teach('E'); rig.wait(10**6)", DECK),
    "LinkedRig": Row(100, "rig = LinkedRig(url, machine)\n" + EACH + "rig.wait(10**6)", DECK + "url = serve(machine)"),
}

NOT_CALLED = {"Card", "Deck", "Event", "Folder", "MachineState", "Reading", "Rig", "RunResult", "Snapshot", "Spec"}
NOT_CALLED |= {"TrainingLog", "InputError", "LinkError", "__version__"}
"""The public names that are results, errors or interfaces of the calls above."""


def scribble(label: int, pixels: int, random: np.random.Generator) -> Image.Image:
    """A label's own zigzag in blue pen, unsteadily drawn on grainy paper."""
    points = 0.2 + 0.6 * np.random.default_rng(label).random((5, 2)) + random.normal(0, 0.04, (5, 2))
    paper = Image.fromarray(random.integers(225, 235, (100, 100, 3), np.uint8)).resize((pixels, pixels))
    ImageDraw.Draw(paper).line((points * pixels).ravel().tolist(), (30, 40, 120), pixels // 35, "curve")
    return paper


def cards(count: int, pixels: int = 100, kind: str = "png") -> None:
    random = np.random.default_rng(0)
    for number in range(count):
        Path("cards", str(number % 4)).mkdir(parents=True, exist_ok=True)
        scribble(number % 4, pixels, random).save(f"cards/{number % 4}/{number}.{kind}")


def page(count: int) -> None:
    random, across = np.random.default_rng(0), int(np.ceil(count**0.5))
    paper = Image.new("RGB", (100 * across,) * 2, (230,) * 3)
    for number in range(count):
        paper.paste(scribble(number % 4, 100, random), tuple(100 * place for place in divmod(number, across)))
    paper.save("page.png")


def pictures(count: int) -> tuple[np.ndarray, np.ndarray]:
    """28 x 28 pixels a row, in ten classes. A tenth of the labels are random, so that no learner converges."""
    random = np.random.default_rng(0)
    kinds = np.array([scribble(kind % 10, 100, random).convert("L").resize((28, 28)) for kind in range(100)])
    numbers = np.arange(count) % 100
    pixels = 255 - kinds[numbers].reshape(count, -1) + random.normal(0, 3, (count, 784))
    return pixels, np.where(random.random(count) < 0.1, random.integers(0, 10, count), numbers % 10)


def table(count: int) -> None:
    """Decimals with random labels, which no plane separates once there are more than about 1,600."""
    labels = np.random.default_rng(1).integers(0, 2, count)
    np.savetxt("table.csv", np.column_stack([pictures(count)[0], labels]), "%.6g", ",")


def load_table() -> tuple[np.ndarray, np.ndarray]:
    with Path("table.csv").open() as file:
        values = np.array(list(csv.reader(file)), float)
    return values[:, :-1], values[:, -1]


def write_log(count: int) -> None:
    command = f"log --cards {count} --out table.csv --force"
    subprocess.run([sys.executable, "-m", "markone", *command.split()], check=True, capture_output=True)


def serve(machine: object) -> str:
    """The URL of a copy of the machine, served on this computer by a thread."""
    from markone.bench.link.server import Instrument
    from markone.bench.simulated_rig import SimulatedRig

    urls: list[str] = []
    instrument = Instrument(SimulatedRig(machine.copy()), np.inf)
    threading.Thread(target=instrument.listen, args=(0, urls.append), daemon=True).start()
    while not urls:
        time.sleep(0.01)
    return urls[0]


def time_steps(steps: list[tuple[int, str]]) -> None:
    """Run each (n, code) in one namespace, and print their CPU times. Imports are made first, and are not timed."""
    import markone

    text = " ".join(code for _, code in steps)
    names, seconds = globals() | {name: getattr(markone, name) for name in markone.__all__ if name in text}, []
    if "Linear" in text:
        exec("from sklearn.linear_model import Perceptron as Linear; from markone.estimator import *", names)
    for names["n"], code in steps:
        start = time.process_time() + sum(os.times()[2:4])
        exec(code, names)
        seconds.append(time.process_time() + sum(os.times()[2:4]) - start)
    print(json.dumps(seconds))


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    silent_seconds: float
    output: bytes


def usage_of(arguments: list[str], folder: str) -> Usage:
    """Of a process, which reads the folder's file `input`. Raises CalledProcessError if it fails."""
    settings = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "XDG_STATE_HOME": folder}
    if arguments[0] != sys.executable:
        settings.pop("PYTHONPATH", None)
    Path(folder, "input").touch()
    output, moments = bytearray(), [time.perf_counter()]
    with Path(folder, "input").open() as source:
        pipes = {"stdin": source, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(arguments, cwd=folder, env=settings, **pipes) as process:
            for chunk in iter(process.stdout.read1, b""):
                output += chunk
                moments.append(time.perf_counter())
            _, status, used = os.wait4(process.pid, 0)
    code = os.waitstatus_to_exitcode(status)
    if code not in (0, 1) or b"Traceback" in output:  # A check may fail at these sizes.
        raise subprocess.CalledProcessError(code, arguments, output[-500:].decode(errors="replace"))
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Usage(used.ru_utime + used.ru_stime, megabytes, np.diff([*moments, time.perf_counter()]).max(), output)


def in_python(steps: list[tuple[int, str]], folder: str) -> tuple[list[float], float]:
    """The CPU time of each step, in a new process, and its peak memory."""
    used = usage_of([sys.executable, str(Path(__file__).resolve()), "--steps", json.dumps(steps)], folder)
    return json.loads(used.output.splitlines()[-1]), used.megabytes


def time_command(row: Row, n: int, program: list[str], *, with_peer: bool = False) -> tuple[Usage, float]:
    with tempfile.TemporaryDirectory() as folder:
        for line in row.setup.splitlines():
            if line.startswith("markone "):
                usage_of([*program, *line.format(n=n).split()[1:]], folder)
            else:
                in_python([(n, line)], folder)
        used = usage_of([*program, *row.work.format(n=n).split()], folder)
        return used, in_python([(n, row.peer)] * 2, folder)[0][1] if with_peer and row.peer else np.nan


def measure_command(row: Row, release: str | None) -> list[float]:
    ours = [sys.executable, "-m", "markone"]
    small = time_command(row, row.small, ours)[0].seconds if row.small else np.nan
    large, peer = time_command(row, 10 * row.small, ours, with_peer=True)
    try:
        old = time_command(row, 10 * row.small, [release])[0].seconds if release else np.nan
    except subprocess.CalledProcessError:  # It lacks the command or an option.
        old = np.nan
    return [small, large.seconds, large.megabytes, peer, old, large.silent_seconds]


def measure_call(row: Row) -> list[float]:
    """The first round warms the caches."""
    steps = [(n * row.small, code) for n in (1, 1, 10) for code in (row.setup, row.work, row.peer)]
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes = in_python(steps, folder)
    return [seconds[4], seconds[7], megabytes, seconds[8] if row.peer else np.nan, np.nan, np.nan]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these of: {' '.join(COMMANDS | CALLS)}")
    parser.add_argument("--release", type=os.path.abspath, help="the markone program of release 1.0.0")
    parser.add_argument("--steps", type=json.loads, help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.steps:
        return time_steps(asked.steps)
    if unknown := set(asked.names) - {*COMMANDS, *CALLS}:
        parser.error(f"there is no row {unknown.pop()!r}")
    results = {}
    for name in asked.names or COMMANDS | CALLS:
        print(name, end=" ", file=sys.stderr, flush=True)
        try:
            results[name] = (
                measure_call(CALLS[name]) if name in CALLS else measure_command(COMMANDS[name], asked.release)
            )
        except subprocess.CalledProcessError as error:
            print(f"failed:\n{error.output}", file=sys.stderr)
    headings = "large n", "small s", "large s", "growth", "peak MB", "peer", "1.0.0", "silent s"
    print(f"\n{'':24}" + "".join(f"{heading:>9}" for heading in headings))
    for name, (small, large, megabytes, peer, old, silent) in sorted(results.items(), key=lambda row: -row[1][1]):
        n = 10 * (COMMANDS | CALLS)[name].small or np.nan
        values = n, small, large, large / small, megabytes, peer / large, old / large, silent
        cells = (f"{value:9.{digits}f}" for value, digits in zip(values, (0, 3, 3, 1, 0, 2, 2, 1), strict=True))
        print(f"{name:24}" + "".join(cells).replace("nan", "  -"))
    sys.exit(len(results) < len(set(asked.names) or COMMANDS | CALLS))


if __name__ == "__main__":
    main()
