"""Rules about the source as a whole."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "markone"
TREES = {
    ".".join(("markone", *path.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in PACKAGE.rglob("*.py")
}


def imported_by(tree):
    """Imports inside functions, and those for type checking, count too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield inner if (inner := f"{node.module}.{alias.name}") in TREES else node.module


def test_there_is_no_import_circle():
    order = TopologicalSorter({name: set(imported_by(tree)) & TREES.keys() for name, tree in TREES.items()})
    assert len(list(order.static_order())) == len(TREES) > 100


def test_no_public_class_name_is_used_twice():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
