"""Autocomplete providers. Suggestions come from the caller's own view, so they leak nothing hidden."""

from collections.abc import Callable, Iterable

from bot.game.time_zones import suggest_time_zones
from bot.services import saved_armies
from bot.services.request_context import RequestContext
from bot.storage import battles
from rules import split_merge
from rules.armies import bestiary, completions
from rules.errors import UserError
from rules.fog.battle_view import BattleView, UnitView, build_battle_view, list_units_visible_to
from rules.model import name_matching
from rules.parsing.battlefield_layout import LAYOUT_PRESETS
from rules.selection import list_selection_names, select_units

MAX_SUGGESTIONS = 25


async def _load_battle_view(request: RequestContext, *, require_gm: bool = False) -> BattleView:
    game = await request.load_game(require_gm=require_gm)
    return build_battle_view(game.battle, request.get_default_viewer(game))


async def suggest_units(
    request: RequestContext, predicate: Callable[[UnitView], object], *, require_gm: bool = False
) -> Iterable[str]:
    return [
        unit.name
        for unit in (await _load_battle_view(request, require_gm=require_gm)).units.values()
        if predicate(unit)
    ]


async def suggest_selections(
    request: RequestContext, query: str, predicate: Callable[[UnitView], object], *, require_gm: bool = True
) -> Iterable[str]:
    """Complete the last item of the list `query` with a unit that satisfies `predicate`, or with a side."""
    battle = await _load_battle_view(request, require_gm=require_gm)
    unit_names, side_names = list_selection_names(battle.units.values(), predicate)
    if not query.strip():  # leave room for the sides
        del unit_names[MAX_SUGGESTIONS - len(side_names) :]
    return name_matching.complete_list(query, [*unit_names, *side_names])


def _list_selected_units(battle: BattleView, unit_query: str | None) -> list[UnitView]:
    """Return the units that `unit_query` selects, or none if it is missing or invalid."""
    try:
        return select_units(unit_query, battle.units.values()).units if unit_query else []
    except UserError:
        return []


async def suggest_related_units(
    request: RequestContext, unit_name: str | None, *, friends: bool, require_gm: bool = False
) -> Iterable[str]:
    """Return the groups that `unit_name` could join if `friends` is true, and otherwise the enemies it could attack."""
    visible_units = (await _load_battle_view(request, require_gm=require_gm)).units.values()
    matches = name_matching.list_matches(unit_name, (unit.name for unit in visible_units)) if unit_name else []
    side = next((unit.side for unit in visible_units if [unit.name] == matches), None)
    if friends:
        return [
            unit.name for unit in visible_units if unit.is_friendly and not unit.is_lone and side in (None, unit.side)
        ]
    return [unit.name for unit in visible_units if unit.is_targetable and unit.side != side]


async def suggest_merge_targets(request: RequestContext, unit_name: str | None) -> Iterable[str]:
    """Return the units that `unit_name` could merge into. GM-only, so it reads unfiltered units."""
    game = await request.load_game(require_gm=True)
    units = list_units_visible_to(game.battle, request.get_default_viewer(game))
    unit = name_matching.find_by_name("unit", unit_name, units) if unit_name else None
    return [other.name for other in units if not (unit and split_merge.find_merge_error(unit, other))]


async def suggest_powers(request: RequestContext, unit_query: str | None) -> Iterable[str]:
    return [
        power.name
        for unit in _list_selected_units(await _load_battle_view(request), unit_query)
        for power in (unit.stats.powers if unit.stats and unit.is_commandable else ())
        if not power.with_attacks and unit.get_remaining_uses(power) != 0
    ]


async def suggest_targets(request: RequestContext, unit_query: str | None, power_name: str | None) -> Iterable[str]:
    """Return the allies or enemies of the selected units, or both, according to what `power_name` can target."""
    battle = await _load_battle_view(request)
    units = _list_selected_units(battle, unit_query)
    sides = {unit.side for unit in units}
    powers = [
        power
        for unit in units
        for power in (unit.stats.powers if unit.stats else ())
        if power_name and name_matching.list_matches(power_name, [power.name])
    ]
    if any(power.needs_ruling for power in powers):
        return [
            other.name
            for other in battle.units.values()
            if (other.is_fighting if other.side in sides else other.is_targetable)
        ]
    if any(power.is_beneficial for power in powers):
        return [other.name for other in battle.units.values() if other.side in sides and not other.is_reserve]
    return [other.name for other in battle.units.values() if other.is_targetable and other.side not in sides]


async def suggest_sides(request: RequestContext) -> Iterable[str]:
    return [side.name for side in (await _load_battle_view(request, require_gm=True)).sides]


async def suggest_modifier_reasons(request: RequestContext, unit_query: str | None) -> Iterable[str]:
    units = _list_selected_units(await _load_battle_view(request, require_gm=True), unit_query)
    return [modifier.reason for unit in units for modifier in unit.modifiers]


async def suggest_creatures(_: RequestContext, query: str) -> Iterable[str]:
    names = name_matching.list_completions(query, bestiary.list_creature_names())
    return names or bestiary.match_creature_names(query) or bestiary.list_related_names(query)


async def suggest_creatures_and_classes(request: RequestContext, query: str) -> Iterable[str]:
    return [*await suggest_creatures(request, query), *completions.suggest_classes(query)]


async def suggest_from_completer(complete: Callable[[str], list[str]], query: str) -> Iterable[str]:
    return complete(query)


async def suggest_new_unit_names(request: RequestContext, query: str) -> Iterable[str]:
    return prepend_query(query, await suggest_creatures(request, query))


def prepend_query(query: str, suggestions: Iterable[str]) -> list[str]:
    """Return `suggestions` preceded by `query`, for an option that accepts a new name.

    Enter accepts the first suggestion, which must not turn "Orcs" into "Orc". An overlong `query` is included too, so
    that it is rejected instead of silently replaced.
    """
    return list(dict.fromkeys(filter(None, [query.strip(), *suggestions])))


async def suggest_zones(query: str) -> Iterable[str]:
    return suggest_time_zones(query)


async def suggest_own_armies(request: RequestContext) -> Iterable[str]:
    return await saved_armies.list_own_armies(request)


async def suggest_battles(request: RequestContext) -> Iterable[str]:
    return await battles.get_battle_ids_by_title(request.games.database, request.channel_id)


async def suggest_sides_to_save(request: RequestContext) -> Iterable[str]:
    game = await request.load_last_gm_game()
    return dict.fromkeys(unit.side for unit in list_units_visible_to(game.battle, request.get_default_viewer(game)))


async def suggest_sides_to_play(request: RequestContext, army_name: str | None) -> Iterable[str]:
    """Return the sides of the army `army_name` that start on the field."""
    units = (await saved_armies.load_army_by_name(request, army_name)).army.units if army_name else []
    return dict.fromkeys(unit.side for unit in units if not unit.is_reserve)


async def suggest_places(request: RequestContext) -> Iterable[str]:
    battlefield = (await _load_battle_view(request)).field
    return battlefield.places if battlefield else ()


async def suggest_routes(request: RequestContext, query: str) -> Iterable[str]:
    return name_matching.complete_list(query, await suggest_places(request), allow_repeats=True)


async def suggest_layouts(query: str) -> Iterable[str]:
    """Return only the presets matching `query`, so that no suggestion can replace a custom layout being typed."""
    return name_matching.list_matches(query, LAYOUT_PRESETS)


async def suggest_screens(request: RequestContext, unit_query: str | None, side: str | None) -> Iterable[str]:
    """Return the units that the selected units, or a new unit of `side`, could stand behind."""
    battle = await _load_battle_view(request)
    units = select_units(unit_query, battle.units.values()).units if unit_query else []
    side_names = [unit.side for unit in units] or name_matching.list_matches(
        side or "", [side_view.name for side_view in battle.sides]
    )
    allies = [
        other for other in battle.units.values() if other.side in side_names and other.is_friendly and units != [other]
    ]
    return [
        *(other.name for other in allies if other.is_targetable and not other.screen_id),
        *(["none"] if any(unit.screen_id for unit in units) else []),
    ]
