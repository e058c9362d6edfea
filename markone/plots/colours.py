"""The palette of every plot and gallery."""

INK, GREY, RULE, PAPER = "#22201c", "#6b665c", "#e4e0d6", "#faf8f3"
BLUE, RED = "#1f5a8a", "#b5442a"
SERIES = (BLUE, RED, "#3f7d4e", "#b98514", "#7a4a8f", "#2a8c94", "#6b4f35", "#c0608c", "#55606b", "#8a8f1f")
"""For the series of a plot, in order."""
FADED = "#cfcabd"
"""For data that is only background."""
ALLOWED = "#dfe9dc"
"""For the band between two limits."""
