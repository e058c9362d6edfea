"""The folder of a run's results, or of several runs' with an index."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from markone.files.archive import RECORD_NAME
from markone.files.csv_writing import csv_text
from markone.files.output import OutputFolder
from markone.files.writing import write_file
from markone.lab.record import write_record
from markone.lab.report.documents import Report, index_page, report_page
from markone.lab.report.machines import confusion_rows, histograms, machine_rows
from markone.lab.report.references import work_bibtex, works_of
from markone.lab.runs import Outcome
from markone.plots.curves import draw_plot
from markone.plots.galleries import draw_gallery
from markone.plots.histograms import draw_histograms
from markone.plots.style import PAGE_INCHES, Drawing, figure_bytes, inches_of, svg_element

REPORT_NAME, INDEX_NAME, TABLE_NAME = "report.html", "index.html", "results.csv"
GRID_TABLE_NAME, GRID_PICTURE_NAME = "sweep.csv", "sweep.png"

_COLUMNS = (
    "kind",
    "name",
    "x",
    "mean",
    "low",
    "high",
    "published",
    "verdict",
    "grade",
    "id",
    "close_call",
    "share_of_machines",
)
_MACHINES_NAME, _CITATION_NAME = "machines.csv", "citation.bib"
_PRINT_DPI = 300


class ResultsFolder:
    """Where runs are written. Make it before they start, so that a folder that cannot take them is refused at once.

    Args:
        path: The folder.
        subfolders: For several runs, their names. Each then gets a subfolder, and the folder gets an index.
        force: Whether earlier results may be replaced.
        print_width_mm: Also write every plot and picture as PDF and PNG, this wide.
        of_sweep: Whether the run is a sweep.

    Raises:
        InputError: As `OutputFolder` does, or the width is out of range.
    """

    def __init__(
        self,
        path: Path,
        subfolders: Sequence[str] = (),
        *,
        force: bool = False,
        print_width_mm: float | None = None,
        of_sweep: bool = False,
    ) -> None:
        self._print_inches = None if print_width_mm is None else inches_of(print_width_mm)
        self._indexed = bool(subfolders)
        self.front_page = path / (INDEX_NAME if self._indexed else REPORT_NAME)
        names = [REPORT_NAME, TABLE_NAME, RECORD_NAME, _MACHINES_NAME, _CITATION_NAME, "figure-1.svg"]
        if of_sweep:
            names += [GRID_TABLE_NAME, GRID_PICTURE_NAME]
        if self._indexed:
            names = [f"{subfolder}/{name}" for subfolder in subfolders for name in names] + [INDEX_NAME]
        self._output = OutputFolder(
            path, "run-all" if self._indexed else "sweep" if of_sweep else "run", names, force=force
        )

    def write(self, reports: Sequence[Report], others: Mapping[str, bytes | str] | None = None) -> None:
        """Publish the files of these reports and any `others`, or raise `InputError` and leave the folder as it was."""
        with self._output.staging() as draft:
            for name, content in (others or {}).items():
                write_file(draft / name, content)
            for report in reports:
                _write_report(draft / report.setup.name if self._indexed else draft, report, self._print_inches)
            if self._indexed:
                write_file(draft / INDEX_NAME, index_page(reports))


def drawings(report: Report) -> dict[str, Drawing]:
    """Return what draws each of a report's plots and pictures, by the name of its files without their ending."""
    findings = report.outcome.findings
    found: dict[str, Drawing] = {f"figure-{n}": partial(draw_plot, plot) for n, plot in enumerate(findings.plots, 1)}
    if shown := histograms(report.setup, report.outcome):
        found["histograms"] = partial(draw_histograms, shown)
    for stem, signed in (("cards", False), ("values", True)):
        galleries = [each for each in findings.galleries if each.signed == signed and each.pictures]
        found |= {f"{stem}-{number}": partial(draw_gallery, each) for number, each in enumerate(galleries, 1)}
    return found


def _write_report(folder: Path, report: Report, print_inches: float | None) -> None:
    setup, outcome, svgs = report.setup, report.outcome, {}
    for stem, draw in drawings(report).items():
        svgs[stem] = svg_element(draw(PAGE_INCHES), stem + outcome.checksum)
        write_file(folder / f"{stem}.svg", svgs[stem])
        if print_inches:
            figure = draw(print_inches)
            for ending in ("pdf", "png"):
                write_file(folder / f"{stem}.{ending}", figure_bytes(figure, ending, dpi=_PRINT_DPI))
    write_record(folder / RECORD_NAME, setup, outcome, report.sweep)
    if outcome.findings.grid_csv:
        write_file(folder / GRID_TABLE_NAME, outcome.findings.grid_csv)
    write_file(folder / TABLE_NAME, csv_text(_COLUMNS, _rows(outcome)))
    machines = machine_rows(setup, outcome)
    header = list(machines[0]) if machines else ["variant", "machine", "seed"]
    write_file(folder / _MACHINES_NAME, csv_text(header, (list(row.values()) for row in machines)))
    if outcome.findings.confusions:
        write_file(folder / "confusion.csv", csv_text(("variant", "label", "answer", "count"), confusion_rows(outcome)))
    write_file(folder / _CITATION_NAME, "\n".join([report.bibtex, *map(work_bibtex, works_of(setup))]))
    write_file(folder / REPORT_NAME, report_page(report, svgs))


def _rows(outcome: Outcome) -> Iterator[tuple[object, ...]]:
    no_claim, no_interval = ("",) * 6, ("", "")
    for curve in outcome.curves:
        for point in zip(curve.x, curve.mean, curve.low, curve.high, strict=True):
            yield (curve.role, curve.name, *point, *no_claim)
    for name, measure in outcome.measures.items():
        yield ("measure", name, "", measure.value, *(measure.interval or no_interval), *no_claim)
    for each in outcome.judgements:
        claim, interval = each.claim, (each.measure.interval if each.measure else None) or no_interval
        judged = (each.verdict, claim.grade, claim.id, "a close call" if each.close else "", each.share_of_machines)
        yield ("claim", claim.quoted_text, "", each.measured, *interval, claim.published, *judged)
