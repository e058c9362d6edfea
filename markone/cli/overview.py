"""The list of commands in `markone --help`, grouped by job."""

from typing import Any

from typer.core import TyperGroup

JOBS = {
    "Watch it and teach it": ("panel", "train", "classify", "look", "cut", "film"),
    "Replay an experiment": ("run", "list", "new", "replay", "claims", "sweep", "calibrate", "fidelity"),
    "Exhibit it": ("kiosk",),
    "Test the model or a replica": ("selftest", "trace", "spec", "export", "import", "log", "compare", "fit"),
    "Put it on a wire": ("serve", "responder"),
    "Work the theory": ("theory", "textbook"),
}
_WHOLE_SENTENCE = 1000
"""A limit in characters that cuts no command's summary short."""


class Overview(TyperGroup):
    """The root command. A command that `JOBS` does not name comes last."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Write each job's commands, with the whole first sentence of their help."""
        named = {name for names in JOBS.values() for name in names}
        others = tuple(name for name in self.commands if name not in named)
        width = max(map(len, self.commands))
        for job, names in (JOBS | {"Other commands": others}).items():
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(_WHOLE_SENTENCE)) for name in names]
            if rows:
                with formatter.section(job):
                    formatter.write_dl(rows)
