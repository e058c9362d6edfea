"""Writing a machine's tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tomli_w

from markone.bench.entries import SKIP_CARDS, check_size, light_bytes, light_text, table_text
from markone.bench.tables.layout import CARDS, FILES, PARTS, SETUP, SPEC, WIRING, Column, columns_of, setup_of
from markone.cards.deck import Deck
from markone.core.plugboard import Plugboard
from markone.files.output import OutputFolder
from markone.machine.machine import Machine


def export_machine(machine: Machine, folder: Path, cards: Deck | None = None, *, force: bool = False) -> list[Path]:
    """The machine as it will stand once it has settled, and `cards` in their order. Returns the files written."""
    output = OutputFolder(folder, "export", [name for name in FILES if cards or name != CARDS], force=force)
    if cards:
        check_size(folder / CARDS, light_bytes(cards.light))
    machine = machine.copy()
    machine.settle()
    texts = {SPEC: machine.spec.toml(), SETUP: tomli_w.dumps(setup_of(machine))}
    if not cards and _holds_other_cards(output):
        texts[SETUP] += f"# {CARDS} is not from this export. Delete the next line to import it as well.\n"
        texts[SETUP] += tomli_w.dumps({SKIP_CARDS: True})
    texts[WIRING] = table_text(
        folder / WIRING, ("a_unit", "socket", "cell", "sign", "broken"), _wires(machine.cabinet.plugboard)
    )
    for part, columns in columns_of(machine).items():
        rows = ((number, *row) for number, row in enumerate(zip(*map(_cells, columns.values()), strict=True)))
        texts[PARTS[part]] = table_text(folder / PARTS[part], (part, *columns), rows)
    if cards:
        shown = ((at + 1, cards.labels[answer], light_text(cards.light[at])) for at, answer in enumerate(cards.answers))
        texts[CARDS] = table_text(folder / CARDS, ("card", "label", "light"), shown)
    return output.write(texts)


def _holds_other_cards(output: OutputFolder) -> bool:
    """Whether a list of cards will stay in the folder, because no export is known to have written it."""
    return any(path.name.lower() == CARDS for path in output.path.glob("*")) and CARDS not in output.earlier_files()


def _wires(plugboard: Plugboard) -> Iterator[tuple[object, ...]]:
    cells, signs, broken = (array[0].T.tolist() for array in (plugboard.cells, plugboard.signs, plugboard.broken))
    for unit, socket in np.argwhere(plugboard.signs[0].T).tolist():
        sign = "excitatory" if signs[unit][socket] > 0 else "inhibitory"
        yield unit, socket, cells[unit][socket], sign, int(broken[unit][socket])


def _cells(column: Column) -> list[str]:
    """With digits enough to give the same part again, and no more than a spreadsheet keeps."""
    if column.values.dtype == np.float32:
        return [str(value) for value in column.values]
    return [f"{value:.15g}" for value in column.values.tolist()]
