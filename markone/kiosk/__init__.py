"""The museum exhibit: the visit, its languages, the staff screen and the supervisor."""

import markone.ui  # noqa: F401  It silences pygame's greeting, and so comes before any import of pygame.
