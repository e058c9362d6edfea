"""The front panel. It reads the machine's snapshots, and sends it commands."""

import markone.ui  # noqa: F401  It silences pygame's greeting, and so comes before any import of pygame.
