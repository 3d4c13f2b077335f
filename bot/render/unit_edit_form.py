"""The modal that edits a unit's stats, and the components that open it."""

from collections.abc import Iterable, Mapping

from bot.game.views import GameView
from bot.message import Button, ComponentAction, ComponentId, Modal, SelectMenu, SelectOption, TextInput
from rules.fog.battle_view import UnitView
from rules.parsing.stats import format_stats

MAX_INPUT_LENGTH = 4_000  # Discord's limit for a text input
MAX_MENU_OPTIONS = 25
# A modal has five inputs, so the stats that are edited less often share the last, one per line.
STAT_INPUT_LABELS = {
    "ac": "Armour class",
    "hd": "Hit dice",
    "hp": "Hit points of each figure",
    "damage": "Melee damage",
}
SHARED_INPUT_ID = "rest"
SHARED_INPUT_STATS = ("count", "attack", "morale", "missile", "saves", "traits", "powers", "special")
_INPUT_PLACEHOLDERS = {
    "ac": "6, 13 or 6 [13]",
    "hd": "1, 4+1 or 1/2",
    "hp": "4",
    "damage": "pike 1d8, 1d4/1d4/2d6 or none",
}


def get_editable_values(unit: UnitView) -> dict[str, str]:
    """Return the current text of each stat that the modal edits, with "none" for an empty one."""
    assert unit.stats is not None
    unit_input = format_stats(unit.stats) | {"count": str(unit.count)}
    return {stat: unit_input[stat] or "none" for stat in (*STAT_INPUT_LABELS, *SHARED_INPUT_STATS)}


def build_edit_modal(values: Mapping[str, str], title: str, component_id: ComponentId) -> Modal:
    stat_inputs = (
        TextInput(stat, label, _INPUT_PLACEHOLDERS[stat], MAX_INPUT_LENGTH, values[stat][:MAX_INPUT_LENGTH])
        for stat, label in STAT_INPUT_LABELS.items()
    )
    shared_text = ""
    for stat in SHARED_INPUT_STATS:
        # A line that would exceed MAX_INPUT_LENGTH is omitted, so that stat stays unchanged.
        if len(extended_text := f"{shared_text}{stat}: {values[stat]}\n") <= MAX_INPUT_LENGTH:
            shared_text = extended_text
    shared_input = TextInput(
        SHARED_INPUT_ID,
        "The rest, one to a line",
        "morale: 8",
        MAX_INPUT_LENGTH,
        shared_text.strip(),
        is_multiline=True,
        required=False,
    )
    return Modal(title, component_id, (*stat_inputs, shared_input))


def build_edit_button(game: GameView, unit_id: str) -> Button:
    return Button("Correct the values", ComponentId(ComponentAction.OPEN_EDIT_FORM, game.id, argument=unit_id))


def build_edit_menus(game: GameView, unit_ids: Iterable[str]) -> tuple[SelectMenu, ...]:
    """Return a menu that opens the edit modal for one of `unit_ids`, or () if `unit_ids` is empty."""
    options = tuple(SelectOption(game.battle.units[unit_id].name, unit_id) for unit_id in unit_ids)[:MAX_MENU_OPTIONS]
    return (
        (SelectMenu("Correct the values of…", ComponentId(ComponentAction.OPEN_EDIT_FORM, game.id), options),)
        if options
        else ()
    )
