"""Text descriptions of the battlefield."""

from bot.game.views import GameView
from bot.message import Message
from bot.render.formatting import escape_markdown
from bot.render.pagination import render_single_message
from bot.render.parse_diagnostics import format_diagnostics
from bot.render.roster import format_goal, format_place_name
from rules.model import name_matching
from rules.model.battlefield import TERRAIN_DESCRIPTIONS, Battlefield
from rules.parsing.battlefield_layout import LAYOUT_PRESETS, format_layout
from rules.parsing.stats import Diagnostic


def _format_rows(battlefield: Battlefield) -> list[str]:
    return [" · ".join(map(format_place_name, row)) for row in battlefield.rows]


def format_battlefield_lines(battlefield: Battlefield) -> list[str]:
    """Return the battlefield's rows, the effect of each terrain in it, and the goal."""
    lines = _format_rows(battlefield)
    used_terrains = {place.terrain for place in battlefield.places.values()}
    effects = [
        f"{terrain.capitalize()}: {effect}."
        for terrain, effect in TERRAIN_DESCRIPTIONS.items()
        if terrain in used_terrains - {"open"}
    ]
    lines += ["", *effects] if effects else []
    return [*lines, "", goal] if (goal := format_goal(battlefield)) else lines


def render_map(game: GameView) -> Message:
    """Render the caption of the battlefield image. It lists the places, in case the image cannot be uploaded."""
    if not (battlefield := game.battle.field):
        return render_battlefield(game, [])
    return render_single_message("The field", _format_rows(battlefield))


def render_battlefield(game: GameView, diagnostics: list[Diagnostic]) -> Message:
    if not (battlefield := game.battle.field):
        return Message(
            "There is no field. The GM can give `layout` rows of places, "
            f"or {name_matching.format_list(LAYOUT_PRESETS, 'or')}."
        )
    layout_lines = [f"As a layout: {escape_markdown(format_layout(battlefield))}"] if game.battle.is_gm else []
    return render_single_message(
        "The field", [*format_battlefield_lines(battlefield), "", *format_diagnostics(diagnostics), *layout_lines]
    )
