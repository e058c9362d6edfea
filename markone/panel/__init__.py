"""The front panel: it reads snapshots and sends commands."""

import markone.ui  # noqa: F401  It silences pygame's greeting, and so comes before any import of pygame.
