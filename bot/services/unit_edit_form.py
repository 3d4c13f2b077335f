"""Edits a unit through a modal. Only changed values are applied, so the other stats are still derived from hit dice."""

from collections.abc import Mapping

from bot.message import ComponentAction, ComponentId, Message, Modal, compute_fingerprint
from bot.render.report_messages import render_notice
from bot.render.unit_card import render_parsed_unit
from bot.render.unit_edit_form import (
    SHARED_INPUT_ID,
    SHARED_INPUT_STATS,
    STAT_INPUT_LABELS,
    build_edit_modal,
    get_editable_values,
)
from bot.services.request_context import RequestContext
from bot.services.units import apply_unit_edit
from rules.errors import UserError, quote_input
from rules.fog.battle_view import BattleView, UnitView
from rules.model import name_matching
from rules.selection import UnitSelection

_OPTIONAL_STATS = ("damage", "missile", "traits", "powers", "special")


async def open_edit_form(request: RequestContext, unit_id: str) -> Modal:
    game = await request.load_game(require_gm=True, allow_ended=False)
    unit = _get_unit(request.build_view(game).battle, unit_id)
    values = get_editable_values(unit)
    return build_edit_modal(
        values,
        unit.name,
        ComponentId(ComponentAction.SUBMIT_UNIT_EDIT, game.id, argument=f"{unit.id}.{_hash_values(values)}"),
    )


async def submit_edit_form(
    request: RequestContext, unit_id: str, values_hash: str, form_values: Mapping[str, str]
) -> Message:
    """Apply the `form_values` that differ from the unit's current values.

    `values_hash` is the hash of the values that the form opened with. The edit is rejected if it no longer matches.
    """

    def find_changes(battle: BattleView) -> dict[str, str]:
        unit = _get_unit(battle, unit_id)
        values = get_editable_values(unit)
        if _hash_values(values) != values_hash:
            raise UserError(f"{unit.name} has changed since that form was opened. Open it again to see how it stands.")
        return {
            stat: text for stat, text in _parse_form_values(form_values).items() if text.split() != values[stat].split()
        }

    battle_view = request.build_view(await request.load_game(require_gm=True, allow_ended=False)).battle
    if not find_changes(battle_view):
        return render_notice("You changed nothing, so {} stays as it is.", battle_view.units[unit_id].name)
    async with request.edit_game() as work:
        unit_input = find_changes(request.build_view(work.game).battle)
        selection = UnitSelection([work.game.battle.get_unit(unit_id)])
        diagnostics = apply_unit_edit(request, work, selection, unit_input).values[unit_id]
    return render_parsed_unit(request.build_view(work.game), unit_id, "Changed", diagnostics, always_editable=True)


def _get_unit(battle: BattleView, unit_id: str) -> UnitView:
    if unit_id not in battle.units:
        raise UserError("That unit is no longer in this battle.")
    return battle.units[unit_id]


def _hash_values(values: Mapping[str, str]) -> str:
    return compute_fingerprint("\n".join(values.values()).encode())


def _parse_form_values(form_values: Mapping[str, str]) -> dict[str, str]:
    """Return the submitted text keyed by stat name, with "none" for a blank optional stat."""
    values = {stat: form_values[stat].strip() for stat in STAT_INPUT_LABELS if stat in form_values}
    for line in filter(str.strip, form_values.get(SHARED_INPUT_ID, "").splitlines()):
        label, colon, text = line.partition(":")
        if not colon:
            raise UserError(f"I cannot read the line {quote_input(line)}. Write a name and a value, like morale: 8.")
        stat = name_matching.resolve_name("line in that form", label, SHARED_INPUT_STATS)
        if stat in values:
            raise UserError(f"There are two lines for {stat}. Keep one.")
        values[stat] = text.strip()
    if missing_stats := [stat for stat, text in values.items() if not text and stat not in _OPTIONAL_STATS]:
        raise UserError(f"A unit needs a value for {name_matching.format_list(missing_stats)}.")
    return {stat: text or "none" for stat, text in values.items()}
