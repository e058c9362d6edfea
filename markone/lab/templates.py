"""Fills the Jinja templates in `assets/templates`, from which every HTML and Markdown page is made."""

import re
from functools import cache
from typing import Any

import jinja2

from markone import wording
from markone.files.shipped import ASSETS
from markone.spec.loading import SpecEntry
from markone.spec.schema import MEANINGS
from markone.version import __version__


def render(template: str, **values: Any) -> str:
    """Return the page that the template of this file name gives for these values.

    Every template can use `words` (the module `markone.wording`), `meanings` (of the spec's keys) and `version`. HTML
    is escaped automatically; in Markdown, pass a user's text through the filter `text`.
    """
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "templates"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"words": wording, "meanings": MEANINGS, "version": __version__}
    environment.filters |= {
        "amount": _amount,
        "typeset": _typeset,
        "text": wording.markdown,
        "constant": wording.constant,
    }
    return environment


def _amount(entry: SpecEntry) -> str:
    """A constant's value with its unit."""
    value, unit = wording.constant(entry.value), entry.unit
    if unit in ("share", "times") or value == "unlimited":
        return value
    if entry.value == 1 and len(unit) > 1:
        unit = unit.removesuffix("s")
    return f"{value} {unit}".strip()


def _typeset(text: str) -> str:
    """The text with curly quotation marks."""
    opened = re.sub(r"(?<![^\s(\u2018])(['\"])(?=\S)", lambda mark: "\u2018" if mark[1] == "'" else "\u201c", text)
    return opened.replace("'", "\u2019").replace('"', "\u201d")
