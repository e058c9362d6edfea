"""The works behind a report, and citations in BibTeX."""

import re
from collections.abc import Mapping

from markone.lab.bibliography import Work, works_cited, works_in
from markone.lab.scenario import Scenario
from markone.lab.setups import Setup

_TEX = {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
} | {mark: f"\\{mark}" for mark in "&%$#_"}


def works_of(setup: Setup) -> list[Work]:
    """Return the works that the run's claims, text and constants cite, oldest first."""
    scenario, used = setup.scenario, setup.relevant_constants
    texts = [scenario.summary, scenario.method, *(source for claim in scenario.claims for source in claim.source)]
    texts += [each.why for each in scenario.assumptions]
    return works_cited([*texts, *(entry.source for key, entry in setup.spec.entries.items() if key in used)])


def other_sources(scenario: Scenario) -> list[str]:
    """Return the original source of each historical claim that names no work of the bibliography."""
    historical = [claim for claim in scenario.claims if claim.grade in ("documented", "reported")]
    return list(dict.fromkeys(claim.source[0] for claim in historical if not works_in(claim.source[0])))


def bibtex_entry(key: str, fields: Mapping[str, object]) -> str:
    """Return a `@misc` entry of the fields that have a value. Their text prints as it is, capitals included."""
    lines = []
    for name, value in fields.items():
        if value:
            text = " ".join(str(value).split()).translate(str.maketrans(_TEX))
            is_person = name == "author" and re.fullmatch(r"(\w\. )+\w+", text)
            protected = name in ("title", "author") and not is_person
            lines.append(f"  {name} = {{{{{text}}}}}" if protected else f"  {name} = {{{text}}}")
    return f"@misc{{{re.sub(r'[^A-Za-z0-9]+', '-', key)},\n" + ",\n".join(lines) + "\n}\n"


def work_bibtex(work: Work) -> str:
    """Return a work's entry. What the project has read of it goes in `annote`, which most styles do not print."""
    doi = work.identifier.removeprefix("doi:") if work.identifier.startswith("doi:") else ""
    fields = {"author": work.author, "title": work.title, "howpublished": work.where, "year": work.year, "doi": doi}
    notes = {"note": "" if doi else work.identifier, "annote": f"By the markone project: {work.how_known}"}
    return bibtex_entry(work.key, fields | notes)
