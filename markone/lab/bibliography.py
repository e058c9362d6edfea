"""The works that claims and specs cite, and how much of each the project has read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Work:
    """One entry of a reference list."""

    key: str
    """A short name, fit for BibTeX."""
    author: str
    title: str
    where: str
    """The journal, series or publisher, with volume and pages where they are known to us."""
    year: int | None
    read: Literal["yes", "in part", "no"]
    how_known: str
    """A phrase for the reader, such as "read, Figure 1 only"."""
    pattern: str
    """A regular expression that finds the work in the text of a source."""
    identifier: str = ""
    """A DOI, or an archive's number."""

    @property
    def text(self) -> str:
        """The reference on one line, without `how_known`."""
        return ", ".join(
            str(part) for part in (self.author, self.title, self.where, self.year, self.identifier) if part
        )


_FROM_NOTES = "not read; known from unpublished notes that quote it, some perhaps machine-written"
_SECOND_HAND = "not read; known at second hand"
_LATER = "a later account, used only for the facts cited; its edition and date are not known to us"
_DIRECT = "read"

# fmt: off
WORKS = (
    Work("rosenblatt1957", "F. Rosenblatt", "The Perceptron: A Perceiving and Recognizing Automaton",
         "Cornell Aeronautical Laboratory, Report 85-460-1", 1957, "yes", "read as OCR text",
         r"85-460-1|Perceiving and Recognizing"),
    Work("rosenblatt1958", "F. Rosenblatt",
         "The perceptron: a probabilistic model for information storage and organization in the brain",
         "Psychological Review 65(6), 386-408", 1958, "yes", "read from the scan by an AI model",
         r"Rosenblatt,? \(?1958|Psychological Review 65", "doi:10.1037/h0042519"),
    Work("nyt1958july8", "United Press International", "New Navy Device Learns By Doing", "New York Times, 8 July",
         1958, "yes", _DIRECT, r"New Navy Device|New York Times.*\b8 July 1958"),
    Work("nyt1958july13", "", "Electronic 'Brain' Teaches Itself", "New York Times, 13 July", 1958, "yes", _DIRECT,
         r"Teaches Itself|New York Times.*\b13 July 1958"),
    Work("manual1960", "Cornell Aeronautical Laboratory", "Mark I Perceptron Operators' Manual", "Report VG-1196-G-5",
         1960, "in part", "read, Figure 1 only; the rest is known from unpublished notes that quote it",
         r"Operators?\W?s?\W? Manual|AD0236965", "DTIC AD0236965"),
    Work("rosenblatt1960", "F. Rosenblatt", "Perceptron simulation experiments", "Proceedings of the IRE 48(3)", 1960,
         "in part", "read, abstract only", r"Perceptron Simulation Experiments|Rosenblatt,? \(?1960"),
    Work("hay1960", "Hay, Martin and Wightman", "The Mark I Perceptron: design and performance", "IRE", 1960, "no",
         "not read", r"Hay, Martin|Perceptron: design and performance"),
    Work("navy1960", "US Navy", "Caption to photograph USN 710739", "24 June", 1960, "yes", _DIRECT, r"USN 710739"),
    Work("onr1960", "Office of Naval Research", "Digital Computer Newsletter", "12(3), July", 1960, "no", _FROM_NOTES,
         r"Digital Computer Newsletter"),
    Work("rosenblatt1961", "F. Rosenblatt", "Principles of Neurodynamics", "report, and a book in 1962", 1961, "no",
         _FROM_NOTES, r"Neurodynamics|AD0256582", "DTIC AD0256582"),
    Work("block1962", "Block", "The perceptron: a model for brain functioning. I", "Reviews of Modern Physics 34",
         1962, "no", "not read", r"model for brain functioning|due to Block\b|Block,? \(?1962"),
    Work("minsky1969", "Minsky and Papert", "Perceptrons", "", 1969, "no", _SECOND_HAND, r"Minsky and Papert"),
    Work("bishop", "Bishop", "Deep Learning", "", None, "in part", _LATER, r"Bishop, Deep Learning"),
    Work("tappert", "Tappert", "Rosenblatt's Contributions", "", None, "in part", _LATER, r"Tappert\b.*Contributions"),
    Work("wikipedia", "Wikipedia", "Perceptron", "", None, "in part", _LATER, r"Wikipedia, \W?Perceptron"),
)
# fmt: on


def works_in(source: str) -> list[Work]:
    """Return the works of the bibliography that the text of one source names, oldest first."""
    return [work for work in WORKS if re.search(work.pattern, source, re.IGNORECASE)]


def works_cited(sources: Iterable[str]) -> list[Work]:
    """Return each work that any of these sources names, once, oldest first."""
    named = {work for source in sources for work in works_in(source)}
    return [work for work in WORKS if work in named]
