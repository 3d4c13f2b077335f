"""The surrender order, for a unit, a list or a side. A player confirms it first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.game.state import Game
from bot.message import Button, ComponentAction, ComponentId, Message, compute_fingerprint
from bot.render.pagination import render_single_message
from bot.render.short_replies import format_failures, format_names
from bot.services import orders
from bot.services.request_context import RequestContext
from rules.bulk_operations import can_take_order, give_orders, select_orderable_units
from rules.errors import UserError
from rules.model.unit import Unit
from rules.selection import BulkResult, UnitSelection


async def submit_surrender_command(request: RequestContext, unit_query: str, *, has_other_options: bool) -> Message:
    """Order the units that `unit_query` selects to surrender, or if the caller is a player, ask first."""
    if has_other_options:
        raise UserError("A surrender takes no other option. Give only unit and action.")

    def select_units(game: Game) -> UnitSelection[Unit]:
        return select_orderable_units(game.battle, request.get_viewer(game), unit_query)

    game = await request.load_game(allow_ended=False)
    if request.get_viewer(game).is_gm:
        return await orders.submit_selection_order(request, select_units, action="surrender")
    return _request_confirmation(request, game, select_units)


async def submit_panel_surrender(request: RequestContext, cursor_text: str) -> Message:
    """Order the units at the panel's `cursor_text` to surrender, or if the caller is a player, ask first."""
    game = await request.load_game(allow_ended=False)
    if request.get_viewer(game).is_gm:
        return await orders.submit_panel_order(request, cursor_text, action="surrender")
    prompt = _request_confirmation(request, game, partial(orders.select_panel_units, request, cursor_text=cursor_text))
    back_id = ComponentId(ComponentAction.SELECT_UNIT, game.id, game.turn_serial, cursor_text)
    return replace(prompt, buttons=(*prompt.buttons, Button("Back to orders", back_id)))


def _request_confirmation(
    request: RequestContext, game: Game, select_units: Callable[[Game], UnitSelection[Unit]]
) -> Message:
    """Return the prompt for the units that `select_units` returns. Raise `UserError` if none can surrender."""
    orders.require_orders_unlocked(request, game)
    game = replace(game, battle=game.battle.copy())  # for a dry run
    result = give_orders(game.battle, select_units(game), request.get_viewer(game), game.version, action="surrender")
    return _render_prompt(game, result, _encode_selection(_list_orderable_units(request, game), result.unit_ids))


async def confirm_surrender(request: RequestContext, selection_key: str) -> Message:
    """Give the surrender order to the units that `selection_key` encodes, if the caller's units are unchanged."""

    def select_units(game: Game) -> UnitSelection[Unit]:
        units, mask = _list_orderable_units(request, game), int(selection_key.partition(".")[0], 16)
        selected_units = [unit for index, unit in enumerate(units) if mask >> index & 1]
        if _encode_selection(units, [unit.id for unit in selected_units]) != selection_key:
            raise UserError("Your units have changed since, so nobody has surrendered. Give the order again.")
        return UnitSelection(selected_units)

    return await orders.submit_selection_order(request, select_units, action="surrender")


def _list_orderable_units(request: RequestContext, game: Game) -> list[Unit]:
    return [unit for unit in game.battle.units if can_take_order(game.battle, request.get_viewer(game), unit)]


def _encode_selection(units: list[Unit], selected_ids: list[str]) -> str:
    """Return a bit mask of `selected_ids` among `units`, and a fingerprint of `units`. It fits in a component id."""
    mask = sum(1 << index for index, unit in enumerate(units) if unit.id in selected_ids)
    return f"{mask:x}.{compute_fingerprint(' '.join(unit.id for unit in units).encode())}"


def _render_prompt(game: Game, result: BulkResult[None], selection_key: str) -> Message:
    lines = [
        f"{format_names(unit.name for unit in result.units)} will be taken prisoner as round "
        f"{game.battle.round + 1} begins. Until then, another order replaces this one.",
        *format_failures(result.failures),
    ]
    component_id = ComponentId(ComponentAction.CONFIRM_SURRENDER, game.id, game.turn_serial, selection_key)
    return replace(render_single_message("Surrender?", lines), buttons=(Button("Surrender", component_id, "danger"),))
