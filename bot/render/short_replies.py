"""One-line replies to small changes, and to commands on several units."""

from collections.abc import Callable, Collection, Iterable, Sequence

from bot.game.views import GameView
from bot.message import Message
from bot.render.formatting import escape_markdown, format_bold, format_manual_rolls, group_by
from bot.render.pagination import get_utf16_length, render_single_message
from bot.render.parse_diagnostics import format_diagnostics
from bot.render.roster import format_unit_strength
from rules.fog.battle_view import UnitView
from rules.parsing.stats import Diagnostic

MAX_TEXT_LENGTH = 1_500  # a message holds 2,000, including any notice that is appended


def format_names(names: Iterable[str]) -> str:
    """Join `names` as "a, b and c" in bold, however many there are."""
    *other_names, last_name = map(format_bold, names)
    return f"{', '.join(other_names)} and {last_name}" if other_names else last_name


def format_failures(failures: Iterable[str]) -> list[str]:
    return [f"⚠️ {escape_markdown(failure)}" for failure in failures]


def render_short_reply(line: str, failures: Sequence[str] = (), diagnostics: Sequence[Diagnostic] = ()) -> Message:
    """Render `line`, followed by the reasons that units were skipped and by the distinct `diagnostics`."""
    lines = [line, *format_failures(failures), *format_diagnostics(list(dict.fromkeys(diagnostics)))]
    text = "\n".join(lines)
    return Message(text) if get_utf16_length(text) <= MAX_TEXT_LENGTH else render_single_message("Done", lines)


def format_placement(game: GameView, unit_ids: Iterable[str]) -> str:
    def format_position(unit: UnitView) -> str:
        screen_name = game.battle.get_unit_name(unit.screen_id)
        parts = (unit.place and f"at {format_bold(unit.place)}", screen_name and f"behind {format_bold(screen_name)}")
        return " " + (", ".join(filter(None, parts)) or "behind nobody")

    return f"Placed {_format_grouped(game, unit_ids, format_position)}."


def format_edit(game: GameView, unit_ids: Iterable[str], options: Collection[str]) -> str:
    """Describe the current owner, side and reserve status of the units, for whichever of them `options` changed."""

    def format_values(unit: UnitView) -> str:
        parts = []
        if "owner" in options:
            parts.append(f"owned by *{escape_markdown(unit.player or 'a player')}*" if unit.owner else "no owner")
        if "side" in options:
            parts.append(f"on the side {format_bold(unit.side)}")
        if "hidden" in options or "arrives" in options:
            status = "on the field" if unit.is_fighting else "hidden" if unit.is_hidden else unit.status
            parts.append(f"arrives in round {unit.arrival_round}" if unit.arrival_round else status)
        return f": {', '.join(parts)}"

    return f"Changed {_format_grouped(game, unit_ids, format_values)}."


def format_ruling(game: GameView, unit_ids: Iterable[str], title: str) -> str:
    """Return `title` with the strength of each unit, and the status of any that has left the fight."""
    units = (game.battle.units[unit_id] for unit_id in unit_ids)
    entries = (
        f"{format_bold(unit.name)} {format_unit_strength(unit)}{f', {unit.status}' * unit.has_left_fight}"
        for unit in units
    )
    return f"{title}: {' · '.join(entries)}"


def format_entered_dice(unit: UnitView) -> str:
    if not unit.manual_rolls:
        return f"No dice held for {format_bold(unit.name)}."
    return f"Dice for {format_bold(unit.name)}: {format_manual_rolls(unit.manual_rolls)}"


def _format_grouped(game: GameView, unit_ids: Iterable[str], describe: Callable[[UnitView], str]) -> str:
    """List the units, with one description after all those that share it."""
    groups = group_by((game.battle.units[unit_id] for unit_id in unit_ids), describe)
    return "; ".join(format_names(unit.name for unit in units) + text for text, units in groups.items())
