"""The folder of a run's results."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from markone.errors import InputError
from markone.files.tables import write_table
from markone.files.writing import check_writable, write_atomically
from markone.lab.record import write_record
from markone.lab.report.pages import Report, report_page
from markone.plots.curves import svg_element

REPORT, TABLE, RECORD = "report.html", "results.csv", "record.markone"

_FIGURE = re.compile(r"figure-\d+\.svg")
_COLUMNS = ("kind", "name", "x", "mean", "low", "high", "published", "verdict", "grade", "id")


def check_folder(folder: Path, *, force: bool) -> None:
    """Refuse now a folder that cannot be written, or that holds results which would be replaced without `force`."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the results need a folder; name one with --out")
    for path in (folder / REPORT, folder / TABLE, folder / RECORD, *_figures(folder)):
        check_writable(path, force=force)


def write_results(folder: Path, run: Report) -> None:
    """Every file is written in full before any earlier one is replaced. Other files in the folder are left alone."""
    figures = [svg_element(plot) for plot in run.outcome.findings.plots]
    page = report_page(run, figures)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".markone-", dir=folder) as name:
            draft = Path(name)
            try:
                for number, figure in enumerate(figures, 1):
                    write_atomically(draft / f"figure-{number}.svg", figure)
                write_record(draft / RECORD, run.setup, run.outcome)
                write_table(draft / TABLE, _COLUMNS, _rows(run))
                write_atomically(draft / REPORT, page)
            except InputError as error:
                raise InputError(str(error).replace(str(draft), str(folder))) from error
            stale = [path for path in _figures(folder) if not (draft / path.name).exists()]
            for path in list(draft.iterdir()):
                path.replace(folder / path.name)
        for path in stale:
            path.unlink()
    except OSError as error:
        raise InputError(f"cannot write the results in {folder}: {error.strerror or error}") from error


def _figures(folder: Path) -> list[Path]:
    return [path for path in folder.glob("figure-*.svg") if _FIGURE.fullmatch(path.name)]


def _rows(run: Report) -> Iterator[tuple[object, ...]]:
    for curve in run.outcome.curves:
        for point in zip(curve.x, curve.mean, curve.low, curve.high, strict=True):
            yield (curve.role, curve.name, *point, "", "", "", "")
    for name, measure in run.outcome.measures.items():
        yield ("measure", name, "", measure.value, *(measure.interval or ("", "")), "", "", "", "")
    for each in run.outcome.judgements:
        interval = each.measure.interval if each.measure and each.measure.interval else ("", "")
        claim = each.claim
        yield ("claim", claim.text, "", each.measured, *interval, claim.published, each.verdict, claim.grade, claim.id)
