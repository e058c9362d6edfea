"""Running a scenario in one call, and its result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markone.lab import runs
from markone.lab.conditions import Progress
from markone.lab.report.documents import Report, notebook_page
from markone.lab.report.folder import ResultsFolder, drawings
from markone.lab.report.machines import machine_rows
from markone.lab.setups import Setup, setup_from_options
from markone.lab.studies.assumptions import assumption_changes
from markone.lab.studies.jobs import Runner, open_pool
from markone.lab.studies.sensitivity import vary_assumptions
from markone.plots.style import PAGE_INCHES, PlotList, inches_of
from markone.spec.options import Engine, Options


@dataclass(frozen=True, repr=False)
class RunResult(Report):
    """What `run` returns. A notebook shows its plots and verdicts, and `pandas.DataFrame` takes each of its lists."""

    @classmethod
    def of(cls, setup: Setup, progress: Progress | None = None, processes: int | None = None) -> "RunResult":
        """Run a setup from `load_setup`. The other arguments and the errors are those of `perform`."""
        return cls(setup, runs.perform(setup, progress=progress, processes=processes))

    def with_robustness(self, runner: Runner) -> "RunResult":
        """Return a copy that says which assumptions turn each verdict, by further runs on `runner`."""
        return replace(self, robustness=vary_assumptions(self.setup, self.outcome, runner))

    @property
    def checksum(self) -> str:
        """The SHA-256 of every machine's answers and final values, in hexadecimal."""
        return self.outcome.checksum

    @property
    def claims(self) -> list[dict[str, Any]]:
        """A dict for each claim, as `--json` prints it: `id`, `verdict`, `close_call`, `measured` and more."""
        return list(self.document()["claims"])

    @property
    def curves(self) -> list[dict[str, Any]]:
        """A dict for each curve, as `--json` prints it: `name`, `role`, and the lists `x`, `mean`, `low` and `high`."""
        return list(self.document()["curves"])

    @property
    def machines(self) -> list[dict[str, Any]]:
        """The rows of machines.csv: `variant`, `machine`, `seed`, and each measure, or None where it has no value."""
        return machine_rows(self.setup, self.outcome)

    def plot(self, width_mm: float | None = None) -> PlotList:
        """Draw the report's plots, and then its histograms, cards and learned values.

        Args:
            width_mm: The width of each, from 60 to 400. The default is that of the report, 178.

        Returns:
            A list of matplotlib figures, which a notebook shows. pyplot does not know of them; use their `savefig`.

        Raises:
            InputError: The width is out of range.
        """
        inches = PAGE_INCHES if width_mm is None else inches_of(width_mm)
        return PlotList(draw(inches) for draw in drawings(self).values())

    def write(self, folder: str | Path, *, force: bool = False, print_width_mm: float | None = None) -> Path:
        """Write what `markone run` writes: all of it, or nothing.

        Args:
            folder: It is made if need be.
            force: Whether earlier results may be replaced.
            print_width_mm: Also write every plot and picture as PDF and PNG, this wide.

        Returns:
            The path of report.html.

        Raises:
            InputError: The folder cannot be written, or holds results and `force` is not set.
        """
        results = ResultsFolder(Path(folder), force=force, print_width_mm=print_width_mm)
        results.write([self])
        return results.front_page

    def __repr__(self) -> str:
        machines = f"{self.setup.machines:,} machines"
        return (
            f"<RunResult: {self.setup.name!r}, {machines}, {self.tally or 'no claims'}, checksum {self.checksum[:12]}>"
        )

    def _repr_html_(self) -> str:
        of_results = [draw for name, draw in drawings(self).items() if name.startswith(("figure", "histograms"))]
        return notebook_page(self, [PlotList([draw(PAGE_INCHES)]).html() for draw in of_results])


def run(
    scenario: str | Path,
    *,
    machines: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    spec: str | Path | None = None,
    machine: str | Path | None = None,
    engine: Engine | None = None,
    robustness: bool = False,
    processes: int | None = None,
) -> RunResult:
    """Run an experiment and judge its claims, as `markone run` does. Nothing is written until you call `write`.

    Args:
        scenario: A name from `markone list`, or a scenario file.
        machines: How many differently wired machines, in place of the scenario's own number.
        seed: The seed of the first machine and of the cards. The default is 1.
        set: Values by dotted key, of the spec or of the scenario's own tables: `{"procedure.passes": 20}`.
        spec: A shipped spec's name or a spec file, in place of the scenario's own.
        machine: A stored machine, or the folder of its tables, to run in place of new ones.
        engine: "ensemble" or "events". The default is the faster one wherever the spec allows it.
        robustness: Also run with each assumption at the ends of its range.
        processes: The most that a long run may use. The default is one for each core.

    Returns:
        The verdicts, every machine's results, the curves and the checksum.

    Raises:
        InputError: A file cannot be read, or a key or value is wrong.
    """
    options = Options(
        None if spec is None else str(spec),
        dict(set or {}),
        seed,
        machines=machines,
        engine=engine,
        machine_file=None if machine is None else Path(machine),
    )
    result = RunResult.of(setup_from_options(scenario, options), processes=processes)
    if not robustness:
        return result
    with open_pool(len(assumption_changes(result.setup)), processes) as pool:
        return result.with_robustness(Runner(pool))
