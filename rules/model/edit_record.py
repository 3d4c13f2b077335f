"""The record of a recent edit, which lets a later edit correct it without loss."""

from dataclasses import dataclass

from rules.model.unit import Unit


@dataclass(frozen=True, slots=True)
class EditRecord:
    unit_id: str
    round: int
    options: dict[str, str]  # the edit's input; a value that is never applied again is blank
    snapshots: tuple[tuple[Unit, Unit], ...]  # (before, after) for each unit that the edit changed
