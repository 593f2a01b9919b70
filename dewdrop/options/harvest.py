"""What the `harvest` spider can be told."""

from typing import Any, Self

from pydantic import Field, model_validator

from dewdrop.options.base import Options, Words
from dewdrop.options.spider import SpiderOptions
from dewdrop.options.targets import TargetOptions, read_targets


class ChoiceOptions(Options):
    target: Words = Field([], description="Only these stored targets.", json_schema_extra={"metavar": "NAME"})
    due: bool = Field(False, description="Only the targets whose period has passed.")
    turn: float | None = Field(
        None,
        ge=1,
        description="End the run after so long if it concerns several institutions. What is unfinished stays due.",
        json_schema_extra={"metavar": "SECONDS"},
    )


class HarvestOptions(TargetOptions, ChoiceOptions, SpiderOptions):
    file: str = Field("", description="A TOML file of targets.", json_schema_extra={"metavar": "FILE"})

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.url and self.file:
            raise ValueError("Give an address or a file of targets, not both")
        if self.url and self.target:
            raise ValueError("Give an address or --target, not both; --name names the target at an address")
        if self.file:
            read_targets(self.file)
        elif self.changes() and not self.url and (len(self.target) != 1 or self.name):
            raise ValueError("A target's settings need its address, or one --target")
        return self

    def changes(self) -> dict[str, Any]:
        """The settings of a target that were given."""
        return self.part(TargetOptions).given()

    def creates_workspace(self) -> bool:
        return bool(self.url or self.file)
