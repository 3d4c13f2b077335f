"""Battlefield layout and unit placement commands."""

from bot.message import Message
from bot.render.battlefield import format_battlefield_lines, render_battlefield, render_map
from bot.render.battlefield_image.builder import attach_image
from bot.render.pagination import render_single_message
from bot.render.short_replies import format_placement, render_short_reply
from bot.services.request_context import RequestContext
from rules import placement
from rules.bulk_operations import place_units
from rules.errors import UserError
from rules.parsing.values import is_none_keyword


async def show_map(request: RequestContext) -> Message:
    """Return the battlefield image with the caller's own hidden units and ordered moves."""
    game_view = request.build_view(await request.load_game())
    return attach_image(render_map(game_view), game_view.battle)


async def show_or_set_battlefield(
    request: RequestContext, layout: str | None, goal: str | None, goal_round: int | None
) -> Message:
    """Apply whichever of `layout`, `goal` and `goal_round` are given, and return the resulting battlefield."""
    if not (layout or goal or goal_round):
        game_view = request.build_view(await request.load_game())
        return attach_image(render_battlefield(game_view, []), game_view.battle)
    async with request.edit_game() as work:
        battle, previous_battlefield = work.game.battle, work.game.battle.field
        diagnostics = placement.set_field(battle, layout, goal, goal_round)
        work.mark_undoable("a change of field")
        if battle.round and battle.field != previous_battlefield:  # before round 1, the board update is sufficient
            lines = format_battlefield_lines(battle.field) if battle.field else ["There is no field any more."]
            work.enqueue_messages(render_single_message("The GM has changed the field", lines))
    game_view = request.build_view(work.game)
    return attach_image(render_battlefield(game_view, diagnostics), game_view.battle)


async def set_unit_placement(
    request: RequestContext, unit_query: str, place_name: str | None, screen_name: str | None
) -> Message:
    """Move units to `place_name`, or behind `screen_name`. A `screen_name` of "none" clears their screens."""
    async with request.edit_game() as work:
        game = work.game
        selection = request.select_units(game, unit_query, lambda unit: unit.is_in_play)
        if not (place_name or screen_name):
            raise UserError("Give a place, or a unit to stand behind. behind:none brings it out.")
        leave_screen = bool(screen_name and is_none_keyword(screen_name))
        screen = request.find_unit(game, screen_name) if screen_name and not leave_screen else None
        result = place_units(game.battle, selection, place_name, screen, leave_screen=leave_screen)
        work.mark_undoable(f"placing {result.label}")
        work.record_ruling([event for events in result.values.values() for event in events])
    return render_short_reply(format_placement(request.build_view(game), result.unit_ids), result.failures)
