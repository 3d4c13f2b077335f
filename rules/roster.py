"""Roster operations: adding, editing and removing units, and joining heroes to groups."""

from copy import copy
from dataclasses import replace
from itertools import count

from rules.armies import edit_corrections
from rules.armies.deployment import assign_screen, deploy_unit, set_unit_place
from rules.armies.unit_builder import ParsedUnit, build_unit, clean_unit_input
from rules.armies.unit_update import parse_updated_count, update_unit, warn_of_removed_abilities
from rules.battle import Battle, updates_derived_state
from rules.combat.context import CombatContext
from rules.combat.morale import check_morale, waive_morale_thresholds
from rules.combat.order_feasibility import can_harm
from rules.dice.rollers import derive_seed
from rules.errors import UserError, quote_input
from rules.model import limits, name_matching
from rules.model.events import Event, StatusChangeEvent, UnitRef
from rules.model.order import Order
from rules.model.unit import Unit
from rules.parsing.battlefield_layout import resolve_place_name
from rules.parsing.stats import Diagnostic, UnitInput
from rules.parsing.values import is_none_keyword

NO_ARRIVAL = "0"  # as the `arrives` of an edit, cancels the arrival
MISSING_SIDE_HINT = "needs a side: a Side column, a line such as Town: above it, or the side option."


def add(battle: Battle, sheet: UnitInput) -> ParsedUnit:
    """Build a unit from `sheet`, add it to `battle`, and return it with its diagnostics.

    `sheet` maps option names to text. Raise UserError for invalid input.
    """
    parsed_unit = build_unit({**sheet, "side": _resolve_side_name(battle, sheet.get("side", ""))}, battle)
    _validate_arrival_round(battle, parsed_unit.unit)
    parsed_unit.diagnostics += _report_new_side(battle.sides, parsed_unit.unit)
    add_parsed_units(battle, [parsed_unit], lenient=False)
    return parsed_unit


@updates_derived_state
def add_parsed_units(battle: Battle, parsed_units: list[ParsedUnit], *, lenient: bool = True) -> None:
    """Register and deploy `parsed_units`.

    With `lenient`, an unusable place falls back to a default instead of raising UserError.
    """
    for parsed_unit in parsed_units:
        register_unit(battle, parsed_unit.unit)
    for parsed_unit in sort_for_deployment(parsed_units):
        deploy_parsed_unit(battle, parsed_unit, lenient=lenient)
    warn_of_invulnerable_units(battle, parsed_units)


def warn_of_invulnerable_units(battle: Battle, parsed_units: list[ParsedUnit]) -> None:
    """Add a warning for each unit that no enemy can damage.

    The warning goes to the unit's own entry in `parsed_units`, or else to that of its first enemy.
    """
    for unit in battle.units:
        if unit.stats.traits and unit.is_in_play and _is_invulnerable(battle, unit):
            own_entries = [candidate for candidate in parsed_units if candidate.unit is unit]
            if entries := own_entries or [candidate for candidate in parsed_units if candidate.unit.side != unit.side]:
                entries[0].diagnostics.append(
                    Diagnostic("caution", f"no enemy of {unit.name} has anything that can harm it")
                )


def _is_invulnerable(battle: Battle, unit: Unit) -> bool:
    """Return whether the traits of `unit` prevent all enemy damage.

    Enemies that have no attack, such as a gate, are ignored.
    """
    enemies = [other for other in battle.units if other.side != unit.side and other.is_in_play]
    if any(can_harm(enemy, unit) for enemy in enemies):
        return False
    undefended = replace(unit, stats=replace(unit.stats, traits=()))
    return any(can_harm(enemy, undefended) for enemy in enemies)


def sort_for_deployment(parsed_units: list[ParsedUnit]) -> list[ParsedUnit]:
    """Return `parsed_units` with groups and screens before the units that refer to them."""
    return sorted(
        parsed_units,
        key=lambda parsed_unit: (
            bool(parsed_unit.group_name),
            bool(parsed_unit.screen_name),
            not parsed_unit.place_name,
        ),
    )


def deploy_parsed_unit(battle: Battle, parsed_unit: ParsedUnit, *, lenient: bool) -> None:
    """Put the unit with its group, behind its screen or at its place.

    Every unit that it refers to must already be registered.
    """
    unit = parsed_unit.unit
    if parsed_unit.group_name:
        group = battle.find_unit(parsed_unit.group_name)
        if reason := unit.find_join_error(group):
            raise UserError(reason)
        unit.group_id, unit.place = group.id, group.place
    elif parsed_unit.screen_name and not is_none_keyword(parsed_unit.screen_name):
        screen = battle.find_unit(parsed_unit.screen_name)
        if (
            parsed_unit.place_name
            and not lenient
            and resolve_place_name(battle, parsed_unit.place_name) != screen.place
        ):
            raise UserError(f"{screen.name} stands at {screen.place}, so {unit.name} cannot be behind it elsewhere.")
        if screened := next((other for other in battle.units if other.screen_id == unit.id), None):
            raise UserError(f"{screened.name} is behind {unit.name}, and a unit that is behind another screens nobody.")
        assign_screen(battle, unit, screen)
    else:
        parsed_unit.diagnostics += deploy_unit(battle, unit, parsed_unit.place_name, lenient=lenient)


def apply_side_option(parsed_units: list[ParsedUnit], side: str | None) -> list[ParsedUnit]:
    """Assign `side` to the units that have none.

    If all have a side, reassign a single-sided army to `side`, or return only the matching side of a multi-sided one.
    """
    if not side:
        return parsed_units
    sides = list(dict.fromkeys(parsed_unit.unit.side for parsed_unit in parsed_units))
    if "" not in sides and len(sides) > 1:
        selected_side = name_matching.resolve_name("side in this army", side, sides)
        return [parsed_unit for parsed_unit in parsed_units if parsed_unit.unit.side == selected_side]
    for parsed_unit in parsed_units:
        if len(sides) == 1 or not parsed_unit.unit.side:
            parsed_unit.unit.side = name_matching.sanitize_text("A side's name", side)
    return parsed_units


def register_unit(battle: Battle, unit: Unit, index: int | None = None) -> None:
    """Validate `unit`, assign its id, and insert it in the roster at `index`, or at the end if that is None."""
    if len(battle.units) >= limits.MAX_UNITS:
        raise UserError(f"A battle holds {limits.MAX_UNITS} units at most. Make room with /unit remove or /unit merge.")
    _validate_unit(battle, unit)
    # Derive the id from the name: with a counter, a gap would reveal a hidden unit and change other units' dice.
    existing_ids = {other.id for other in battle.units}
    candidates = (
        f"{derive_seed(battle.seed, 'unit', name_matching.fold_name(unit.name), attempt):032x}"[:10]
        for attempt in count()
    )
    unit.id = next(candidate for candidate in candidates if candidate not in existing_ids)
    battle.units.insert(len(battle.units) if index is None else index, unit)


@updates_derived_state
def edit_unit(battle: Battle, unit: Unit, unit_input: UnitInput) -> list[Diagnostic]:
    """Apply `unit_input` to `unit`, update the state that depends on it, and return the diagnostics.

    An edit that sets an option again replaces the earlier edit, so that a corrected mistake loses nothing.
    """
    unit_input = clean_unit_input(unit_input)
    diagnostics: list[Diagnostic] = []
    if "count" in unit_input:
        unit_input["count"] = str(parse_updated_count(unit, unit_input["count"], battle, diagnostics))
    # Another spelling of the current side renames that side, so it corrects no earlier move.
    is_respelling = normalize_side_name(unit_input.get("side", "")) == normalize_side_name(unit.side)
    corrected_options = unit_input.keys() - {"side"} if is_respelling else unit_input.keys()
    displayed_stats = unit.stats
    repeated_input, is_correction = edit_corrections.revert_corrected_edits(battle, unit, corrected_options)
    unit_input = repeated_input | unit_input
    if unit_input.get("arrives") == NO_ARRIVAL:
        del unit_input["arrives"]
        if unit.arrival_round:  # no reverted edit had scheduled it, so the unit stays secret
            unit.set_status("reserve")
        corrected_options = corrected_options - {"arrives"}
    if "side" in unit_input:
        side = _resolve_side_name(battle, unit_input["side"], edited_unit=unit)
        if side != unit.side and _is_side_rename(battle, unit, side):
            diagnostics.append(Diagnostic("read", f"{side} as the new name of the side {unit.side}"))
            battle.rename_side(unit.side, side)
        unit_input = {**unit_input, "side": side}
    previous_sides = battle.sides
    previous_units, previous_stats = [copy(other) for other in battle.units], unit.stats
    diagnostics += _apply_edit(battle, unit, unit_input)
    if is_correction:
        edit_corrections.restore_derived_flags(unit, previous_stats)
    edit_corrections.record_edit(
        battle, unit, repeated_input | {name: unit_input[name] for name in corrected_options}, previous_units
    )
    diagnostics += _warn_of_broken_links(battle, previous_units)
    if unit.arrival_round and "hidden" in unit_input and "arrives" not in unit_input:
        message = (
            f"it still arrives in round {unit.arrival_round}. arrives:0 cancels that, and /gm reveal brings it on now"
        )
        diagnostics.append(Diagnostic("caution", message))
    diagnostics += warn_of_removed_abilities(displayed_stats, unit.stats, unit_input)
    return diagnostics + _report_new_side(previous_sides, unit, is_edit=True)


@updates_derived_state
def _apply_edit(battle: Battle, unit: Unit, unit_input: UnitInput) -> list[Diagnostic]:
    """Update `unit` from `unit_input`, and clear the order and targets that the change invalidates."""
    previous = copy(unit)
    diagnostics = update_unit(unit, unit_input, battle)
    _validate_unit(battle, unit)
    if unit.arrival_round != previous.arrival_round:
        _validate_arrival_round(battle, unit)
    # A retained order would reveal a newly hidden unit at once, or leak its previous side's or owner's plans.
    controller_changed = unit.side != previous.side or previous.owner not in (None, unit.owner)
    ordered_power_removed = unit.order.power is not None and not unit.stats.get_power(unit.order.power)
    if unit.place and (unit.is_flying, unit.status) != (previous.is_flying, previous.status):
        set_unit_place(battle, unit, unit.place)
    if controller_changed or ordered_power_removed or (unit.is_reserve and not previous.is_reserve):
        if unit.order.action or unit.order.reveals_unit:
            diagnostics.append(Diagnostic("caution", "the order that it had is cancelled"))
        unit.order = Order()
    if unit.side != previous.side or unit.status != previous.status:
        unit.auto_target_id = unit.last_melee_target_id = None
    waive_morale_thresholds(unit, battle.rules)  # an edit causes no morale check
    return diagnostics


def _warn_of_broken_links(battle: Battle, previous_units: list[Unit]) -> list[Diagnostic]:
    """Return a caution for each of `previous_units` that has since lost its group or its screen."""
    return [
        Diagnostic("caution", f"{unit.name} is no longer {relation} {battle.get_unit(previous_id).name}")
        for previous, unit in zip(previous_units, battle.units, strict=True)
        for relation, previous_id, current_id in (
            ("with", previous.group_id, unit.group_id),
            ("behind", previous.screen_id, unit.screen_id),
        )
        if previous_id and not current_id
    ]


def _is_side_rename(battle: Battle, unit: Unit, side: str) -> bool:
    """Return whether setting `side` on `unit` renames its side.

    It does if `side` is another spelling of that side, or is a new name and `unit` has no allies. Reserves do not count
    as allies of a visible unit.
    """
    if normalize_side_name(side) == normalize_side_name(unit.side):
        return True
    allies = [other for other in battle.units if other is not unit and other.side == unit.side]
    is_only_unit = all(other.is_reserve and not unit.is_reserve for other in allies)
    return is_only_unit and normalize_side_name(side) not in map(normalize_side_name, battle.sides)


def _report_new_side(previous_sides: list[str], unit: Unit, *, is_edit: bool = False) -> list[Diagnostic]:
    """Return a diagnostic if the side of `unit` is not in `previous_sides`. Adding the first two sides gives none."""
    is_new = normalize_side_name(unit.side) not in map(normalize_side_name, previous_sides) and (
        is_edit or len(previous_sides) >= 2
    )
    return [Diagnostic("read", f"{unit.side} as a new side, the enemy of all the others")] if is_new else []


@updates_derived_state
def remove_unit(battle: Battle, unit: Unit) -> None:
    battle.units.remove(unit)


@updates_derived_state
def set_hero_group(battle: Battle, hero: Unit, group: Unit | None) -> list[Event]:
    """Attach `hero` to `group`, or detach it if `group` is None, and return the events.

    Its previous group makes any deferred morale checks.
    """
    if group and (reason := hero.find_join_error(group)):
        raise UserError(reason)
    if hero.group_id == (group and group.id):
        raise UserError(f"{hero.name} is already with {group.name}." if group else f"{hero.name} is not with a group.")
    previous_group = battle.get_unit(hero.group_id) if hero.group_id else None
    if group and group.place and group.place != hero.place:
        if battle.round and hero.is_fighting:
            raise UserError(f"{group.name} is at {group.place}. {hero.name} must move there first.")
        hero.place, hero.previous_place, hero.arrival_order = group.place, group.previous_place, group.arrival_order
    hero.group_id = group.id if group else None
    if group:
        hero.order = replace(hero.order.remove_destinations(hero.order.destinations), screen_id=None)
    context = CombatContext.for_ruling(battle)
    if hero.is_fighting:
        context.events.append(
            StatusChangeEvent(
                unit=UnitRef.from_unit(hero),
                change="joins" if group else "leaves",
                target=UnitRef.from_unit(group or previous_group or hero),
            )
        )
        check_morale(context, [previous_group] if previous_group else [])
    return context.events


def _resolve_side_name(battle: Battle, text: str, edited_unit: Unit | None = None) -> str:
    """Return the existing side that `text` is a prefix of, or else `text` as a new side name.

    Prefixes are not matched while the battle has fewer than two sides, or against the current side of `edited_unit`.
    """
    if not text.strip():
        return text
    matches = name_matching.list_matches(text, battle.sides) if len(battle.sides) >= 2 else []
    if not matches or (edited_unit and matches == [edited_unit.side]):
        return name_matching.sanitize_text("A side's name", text)
    return name_matching.resolve_name("side", text, battle.sides)


def normalize_side_name(side: str) -> str:
    """Return a key that is equal for spellings of `side` that differ only in case or trailing full stops."""
    return name_matching.fold_name(side).rstrip(".")


def would_leak_secrets(battle: Battle, owner: str, side: str) -> bool:
    """Return whether `side` exists and `owner` is not on it. Undo cannot reverse a leak, so a warning is not enough."""
    foreign_sides = set(battle.sides) - battle.get_owner_sides([owner])
    return normalize_side_name(side) in map(normalize_side_name, foreign_sides)


def _validate_unit(battle: Battle, unit: Unit) -> None:
    """Raise UserError if `unit` conflicts with the roster, and normalize its side to the existing spelling."""
    others = [other for other in battle.units if other is not unit]
    if not unit.side:
        raise UserError(f"{unit.name} {MISSING_SIDE_HINT}")
    folded_name = name_matching.fold_name(unit.name)
    if any(name_matching.fold_name(other.name) == folded_name for other in others):
        raise UserError(
            f"There is already a unit called {quote_input(unit.name)}. Rename one of them, say to {unit.name} 2."
        )
    if unit.is_hero and not unit.is_lone:
        raise UserError(f"A hero is a lone figure, and {unit.name} has {unit.starting_count:,}.")
    sides_by_key = {normalize_side_name(side): side for side in {other.side for other in others}}
    existing_side = sides_by_key.get(normalize_side_name(unit.side))
    if existing_side is None and len(sides_by_key) >= limits.MAX_SIDES:
        raise UserError(f"A battle holds {limits.MAX_SIDES} sides at most. Use one of: {', '.join(battle.sides)}.")
    unit.side = existing_side or unit.side


def _validate_arrival_round(battle: Battle, unit: Unit) -> None:
    if unit.arrival_round is not None and unit.arrival_round <= battle.round:
        raise UserError(f"Round {unit.arrival_round} is already fought. The next is round {battle.round + 1}.")
