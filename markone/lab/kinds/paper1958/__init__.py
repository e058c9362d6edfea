"""Experiments from the 1958 paper and the textbooks. What only they need is kept here, out of the hardware model."""

from markone.lab.kinds.paper1958.activity import OverlapFigure, PaFigure, PcFigure
from markone.lab.kinds.paper1958.bivalent import BivalentFigure
from markone.lab.kinds.paper1958.classes import ClassesFigure
from markone.lab.kinds.paper1958.convergence import Convergence
from markone.lab.kinds.paper1958.recall import OverlappingFigure, RecallFigure
from markone.lab.kinds.paper1958.xor import Xor
from markone.lab.scenario import Scenario

KINDS: dict[str, type[Scenario]] = {
    "paper-pa": PaFigure,
    "paper-pc": PcFigure,
    "paper-overlap": OverlapFigure,
    "paper-recall": RecallFigure,
    "paper-overlapping-sets": OverlappingFigure,
    "paper-two-classes": ClassesFigure,
    "paper-bivalent": BivalentFigure,
    "xor": Xor,
    "convergence": Convergence,
}
"""By the `kind` of a scenario file."""
