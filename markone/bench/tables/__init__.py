"""A particular machine as a folder of CSV tables, which a spreadsheet can edit."""

from markone.bench.tables.entry import Entered, import_machine
from markone.bench.tables.export import export_machine

__all__ = ["Entered", "export_machine", "import_machine"]
