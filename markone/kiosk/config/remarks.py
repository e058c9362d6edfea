"""What a curator should know about an exhibit that is sound."""

from markone.kiosk.activities.machines import PACE
from markone.kiosk.config.exhibit import Exhibit
from markone.spec.loading import load_spec


def remarks(exhibit: Exhibit) -> list[str]:
    usual, entries = load_spec().entries, exhibit.spec.entries
    said = [
        f"the spec's {key} is not used: the exhibit sets it to {value}, a pace that visitors can follow"
        for key, value in PACE.items()
        if entries[key].value not in (value, usual[key].value)
    ]
    if exhibit.pin is None:
        said.append("no staff PIN is set, so there is no staff screen; to end the exhibit, press Ctrl-C where it began")
    return [*(exhibit.cards.notes if exhibit.cards else ()), *said]
