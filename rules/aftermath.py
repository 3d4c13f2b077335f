"""End-of-battle processing: pursuit, recovery, experience, and the units that carry over to the next battle."""

from copy import copy

from rules.armies.level_drain import build_drained_stats, infer_character
from rules.battle import Battle, updates_derived_state
from rules.combat.morale import count_thresholds_reached
from rules.combat.pursuit import resolve_pursuit
from rules.combat.support_powers import BATTLE_SCOPED_MODIFIER_REASONS
from rules.combat.traits import get_save_score, get_traits
from rules.combat.traits.creature_types import is_unliving
from rules.dice import hit_fractions
from rules.fog.battle_view import UnitView
from rules.fog.visibility import Viewer, Visibility
from rules.model import hit_dice, hp_histogram
from rules.model.damage_types import CONDITION_CATEGORIES, Condition
from rules.model.events import Event, RecoveryEvent, UnitRef
from rules.model.field_metadata import VisibilityLevel
from rules.model.hp_histogram import HpHistogram
from rules.model.unit import CARRIED_OVER_FIELDS, Unit

_CONDITIONS_UNCURED_BY_REST = ("captured", "drained", "petrified")


def are_casualties_captured(unit: Unit | UnitView, field_holder: str | None) -> bool:
    """Return whether the helpless, recovered or downed figures of `unit` become prisoners."""
    return unit.is_surrendered or field_holder not in (None, unit.side)


def resolve_aftermath(battle: Battle, *, pursuit: bool, recovery: bool) -> list[Event]:
    """Resolve the `pursuit`, if requested, and then recover casualties. Return the events."""
    return [*(resolve_pursuit(battle) if pursuit else ()), *recover_casualties(battle, recovery=recovery)]


@updates_derived_state
def recover_casualties(battle: Battle, *, recovery: bool) -> list[Event]:
    """Restore the slain figures whose traits revive them, and return the events.

    With `recovery`, each other slain figure that saves against death is alive with 1 hp. Heroes are left to the GM.
    """
    roller, field_holder = battle.create_ruling_roller(), battle.field_holder
    events: list[Event] = []
    for unit in battle.units:
        if not unit.slain_count or unit.is_hero or unit.is_reserve:
            continue
        is_revival = field_holder == unit.side and any(trait.revives_after_battle(unit) for trait in get_traits(unit))
        if not is_revival and (not recovery or unit.is_fixed or is_unliving(unit)):
            continue
        slain_count, score = unit.slain_count, get_save_score(unit, "death")
        chance = 1 if is_revival else hit_fractions.count_success_faces(score) / 20
        recovered_count = int(roller.get_stream(unit, "recovery").bulk.binomial(slain_count, chance))
        is_captured = are_casualties_captured(unit, field_holder)
        if recovered_count:
            _restore_slain(unit, recovered_count, unit.stats.hp if is_revival else 1, is_captured=is_captured)
        events.append(
            RecoveryEvent(
                unit=UnitRef.from_unit(unit),
                slain_count=slain_count,
                recovered_count=recovered_count,
                score=None if is_revival else score,
                is_revival=is_revival,
                is_captured=is_captured,
            )
        )
    return events


def _restore_slain(unit: Unit, figure_count: int, hp: int, *, is_captured: bool) -> None:
    """Restore `figure_count` slain figures of `unit` with `hp` each. A unit that had none left does not fight again."""
    if is_captured:
        unit.add_incapacitated("captured", ((hp, figure_count),))
        unit.condition = None if unit.count else "captured"
        unit.set_histogram(unit.hp_histogram)  # a destroyed unit now has incapacitated figures
        return
    unit.recovered_count += figure_count
    if not unit.count:
        unit.set_status("routed")
    unit.set_histogram(hp_histogram.build_histogram((*unit.hp_histogram, (hp, figure_count))))


def compute_experience(battle: Battle, viewer: Viewer) -> dict[str, int]:
    """Return each visible side's XP for fallen, routed or captured enemies.

    Omit a side if its XP would reveal figure counts that `viewer` may not see.
    """
    visibility = Visibility.for_viewer(battle, viewer)
    defeated_xp_by_side = dict.fromkeys(filter(None, battle.side_colour_slots), 0)
    for unit in battle.units:
        if not unit.is_reserve:
            defeated_xp_by_side[unit.side] += unit.defeated_count * hit_dice.get_xp_value(unit.stats.hd)
    return {
        side: sum(defeated_xp_by_side.values()) - defeated_xp_by_side[side]
        for side in defeated_xp_by_side
        if all(
            visibility.get_level(enemy_side) >= VisibilityLevel.COUNTS
            for enemy_side in defeated_xp_by_side
            if enemy_side != side
        )
    }


def build_survivors(battle: Battle, *, rested: bool = False) -> list[Unit]:
    """Return new units as they would start the next battle. They keep their wounds unless `rested`."""
    survivors = [survivor for unit in battle.units if (survivor := _build_survivor(battle, unit, rested=rested))]
    group_ids = {unit.id for unit in survivors if not unit.is_lone}
    fighting_ids = {unit.id for unit in survivors if unit.is_fighting}
    for unit in survivors:
        unit.group_id = unit.group_id if unit.group_id in group_ids else None
        unit.screen_id = unit.screen_id if unit.screen_id in fighting_ids else None
    return survivors


def _build_survivor(battle: Battle, unit: Unit, *, rested: bool) -> Unit | None:
    """Return `unit` as it would start the next battle, or None if it has no free figures and is not a hero."""
    is_captured = are_casualties_captured(unit, battle.field_holder) and not unit.was_down_at_start
    histogram = _collect_free_figures(unit, is_captured=is_captured)
    if not histogram and not unit.is_hero:
        return None
    survivor = Unit(
        **{unit_field.name: getattr(unit, unit_field.name) for unit_field in CARRIED_OVER_FIELDS},
        starting_count=max(1, hp_histogram.count_figures(histogram)),
        hp_histogram=(),
        count=0,
    )
    condition = None if histogram else _get_lasting_condition(unit, is_captured=is_captured)
    if survivor.levels_lost and (character := infer_character(unit.stats)):
        level = character.level - survivor.levels_lost
        survivor.stats, survivor.levels_lost = build_drained_stats(unit.stats, character, max(1, level)), 0
        if level < 1:
            histogram, condition = (), "drained"
    max_hp = survivor.stats.hp
    if rested and condition not in _CONDITIONS_UNCURED_BY_REST:
        histogram = ((max_hp, survivor.starting_count),)
    survivor.set_status("reserve" if unit.is_reserve else "fighting", arrival_round=unit.arrival_round)
    survivor.set_histogram(hp_histogram.build_histogram((min(hp, max_hp), count) for hp, count in histogram))
    if not histogram:
        survivor.condition, survivor.was_down_at_start = condition, True
        survivor.incapacitated = tuple(
            (cause, ((min(figures[0][0], max_hp), 1),)) for cause, figures in unit.incapacitated if cause == condition
        )
    survivor.modifiers = tuple(
        modifier for modifier in unit.modifiers if modifier.reason not in BATTLE_SCOPED_MODIFIER_REASONS
    )
    survivor.morale_thresholds_passed = count_thresholds_reached(survivor, battle.rules)
    return survivor


def _collect_free_figures(unit: Unit, *, is_captured: bool) -> HpHistogram:
    """Return the figures of `unit` that stay with its side: standing, fled and, unless `is_captured`, helpless."""
    categories = ("fled",) if is_captured else ("fled", "helpless")
    returning = copy(unit).remove_incapacitated(
        unit.starting_count,
        [condition for condition, category in CONDITION_CATEGORIES.items() if category in categories],
    )
    return hp_histogram.build_histogram((*(() if unit.is_surrendered else unit.hp_histogram), *returning))


def _get_lasting_condition(hero: Unit, *, is_captured: bool) -> Condition | None:
    """Return the condition with which a `hero` who is not free starts the next battle."""
    return "captured" if is_captured and hero.condition not in _CONDITIONS_UNCURED_BY_REST else hero.condition
