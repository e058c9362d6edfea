"""What the file of any printed figure holds: its series, and the panels in which they are drawn and simulated."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from markone.files.toml import Table

Name = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=40)]
Share = Annotated[float, Field(ge=0, le=1)]
Chance = Annotated[float, Field(ge=1e-6, lt=1)]


class Series(Table):
    """One curve of a figure. Each kind of figure adds the curve's parameters."""

    name: Name
    x: list[float] = Field(default=[], max_length=200)
    printed: list[Share] = Field(default=[])
    """What the printed curve shows at each x."""
    reading_error: Share = 0

    @property
    def label(self) -> str:
        """Made from the parameters, so that it stays true when they are changed."""
        return self.name

    @model_validator(mode="after")
    def _has_a_reading_for_each_x(self) -> Self:
        if len(self.x) != len(self.printed):
            raise ValueError(f"x has {len(self.x)} values but printed has {len(self.printed)}")
        return self


class Simulate(Table):
    """Where machines are run."""

    series: list[str] = Field(default=[])
    """Every series of the panel, if none is named."""
    x: list[float] = Field(min_length=1, max_length=200)
    one_machine_in: int = Field(default=1, ge=1)
    """Large machines are slow and vary little, so a part of the run's number may do."""

    def machines(self, asked: int) -> int:
        return -(-asked // self.one_machine_in)


class Panel(Table):
    """One plot. Each kind of figure adds how its machines are built."""

    name: Name
    title: str
    caption: str = ""
    series: list[str] = Field(default=[])
    """Every series of the figure, if none is named."""
    simulate: list[Simulate] = Field(default=[], max_length=50)
