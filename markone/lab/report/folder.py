"""The folder of a run's results, or of several runs' with an index."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from markone.files.archive import RECORD_NAME
from markone.files.output import OutputFolder
from markone.files.tables import csv_text
from markone.files.writing import write_file
from markone.lab.record import write_record
from markone.lab.report.documents import Report, index_page, report_page
from markone.lab.runs import Outcome
from markone.plots.curves import svg_element

REPORT_NAME, INDEX_NAME, TABLE_NAME = "report.html", "index.html", "results.csv"

_COLUMNS = ("kind", "name", "x", "mean", "low", "high", "published", "verdict", "grade", "id")


class ResultsFolder:
    """Where runs are written. Make it before they start, so that a folder that cannot take them is refused at once.

    Args:
        path: The folder.
        subfolders: For several runs, their names. Each then gets a subfolder, and the folder gets an index.
        force: Whether earlier results may be replaced.

    Raises:
        InputError: As `OutputFolder` does.
    """

    def __init__(self, path: Path, subfolders: Sequence[str] = (), *, force: bool = False) -> None:
        self._indexed = bool(subfolders)
        self.front_page = path / (INDEX_NAME if self._indexed else REPORT_NAME)
        names = [REPORT_NAME, TABLE_NAME, RECORD_NAME, _plot_name(1)]
        if self._indexed:
            names = [f"{subfolder}/{name}" for subfolder in subfolders for name in names] + [INDEX_NAME]
        self._output = OutputFolder(path, "run-all" if self._indexed else "run", names, force=force)

    def write(self, reports: Sequence[Report]) -> None:
        """Publish every file of these reports, or raise `InputError` and leave the folder as it was."""
        with self._output.staging() as draft:
            for report in reports:
                _write_report(draft / report.setup.name if self._indexed else draft, report)
            if self._indexed:
                write_file(draft / INDEX_NAME, index_page(reports))


def _write_report(folder: Path, report: Report) -> None:
    plots = [svg_element(plot) for plot in report.outcome.findings.plots]
    for number, plot in enumerate(plots, 1):
        write_file(folder / _plot_name(number), plot)
    write_record(folder / RECORD_NAME, report.setup, report.outcome)
    write_file(folder / TABLE_NAME, csv_text(_COLUMNS, _rows(report.outcome)))
    write_file(folder / REPORT_NAME, report_page(report, plots))


def _plot_name(number: int) -> str:
    return f"figure-{number}.svg"


def _rows(outcome: Outcome) -> Iterator[tuple[object, ...]]:
    no_claim, no_interval = ("", "", "", ""), ("", "")
    for curve in outcome.curves:
        for point in zip(curve.x, curve.mean, curve.low, curve.high, strict=True):
            yield (curve.role, curve.name, *point, *no_claim)
    for name, measure in outcome.measures.items():
        yield ("measure", name, "", measure.value, *(measure.interval or no_interval), *no_claim)
    for each in outcome.judgements:
        claim, interval = each.claim, (each.measure.interval if each.measure else None) or no_interval
        yield ("claim", claim.text, "", each.measured, *interval, claim.published, each.verdict, claim.grade, claim.id)
