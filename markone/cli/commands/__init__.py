"""Each module here has a `commands` Typer, and imports heavy libraries only inside its commands."""
