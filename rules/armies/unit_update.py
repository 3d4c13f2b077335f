"""Partial updates of a unit. Fields absent from the input keep their values, including wounds and losses."""

from dataclasses import replace

from rules.armies.state_columns import apply_scalar_columns, set_power_use_counts
from rules.armies.stats_lookup import expand_stat_block, resolve_stats
from rules.armies.unit_builder import (
    add_innate_modifiers,
    apply_owner_and_reserve,
    clean_unit_input,
    parse_current_hp,
    parse_figure_count,
    warn_if_no_attack,
)
from rules.battle import Battle
from rules.errors import UserError, validate_range
from rules.model import hp_histogram, limits, name_matching
from rules.model.hp_histogram import HpHistogram
from rules.model.power import DEFAULT_POWER_NAME
from rules.model.stats import Stats
from rules.model.unit import Unit
from rules.parsing import values
from rules.parsing.stats import Diagnostic, UnitInput
from rules.parsing.traits import merge_traits


def update_unit(unit: Unit, unit_input: UnitInput, battle: Battle) -> list[Diagnostic]:
    """Apply the values in `unit_input` to `unit` in place, and return the diagnostics.

    Its `count`, if any, must be the result of `parse_updated_count`.
    """
    explicit_input = clean_unit_input(unit_input)
    unit_input, diagnostics = expand_stat_block(explicit_input, battle.rules.armour)
    unit_input = {
        stat: text for stat, text in unit_input.items() if stat in explicit_input or stat not in ("name", "count")
    }
    count = int(unit_input.get("count", unit.count))
    # A new count preserves the number of losses, except that a hero's starting count stays 1.
    starting_count = 1 if unit.is_hero and count == 1 else unit.starting_count + count - unit.count
    validate_range("The starting count", starting_count, 1, limits.MAX_FIGURES)
    stats, innate_modifiers, stats_diagnostics, _ = resolve_stats(
        unit_input, battle.rules.armour, starting_count, unit.stats
    )
    if "stats" in unit_input and "traits" not in explicit_input and unit.is_hero:
        front = unit.stats.front if stats.front is None else stats.front
        stats = replace(stats, traits=merge_traits((*stats.traits, "hero")), front=front)
    diagnostics += stats_diagnostics
    previous_stats, unit.stats, unit.starting_count = unit.stats, stats, starting_count
    _update_hp_histograms(unit, unit_input, count, stats.hp - previous_stats.hp, diagnostics)
    _migrate_power_use_counts(unit, previous_stats)
    if stats.level and previous_stats.level and stats.level < previous_stats.level:  # the GM has applied the drain
        unit.levels_lost = max(0, unit.levels_lost - (previous_stats.level - stats.level))
    if innate_modifiers is not None:
        unit.modifiers = tuple(modifier for modifier in unit.modifiers if not modifier.innate)
        add_innate_modifiers(unit, innate_modifiers)
    if "name" in unit_input:
        unit.name = name_matching.sanitize_text("A unit's name", unit_input["name"])
    if "side" in unit_input:
        unit.side = name_matching.sanitize_text("A side's name", unit_input["side"])
    apply_owner_and_reserve(unit, unit_input)
    apply_scalar_columns(unit, unit_input)
    return diagnostics + (warn_if_no_attack(stats) if stats != previous_stats else [])


def warn_of_removed_abilities(previous_stats: Stats, new_stats: Stats, unit_input: UnitInput) -> list[Diagnostic]:
    """Return a warning for the traits, and one for the powers, that `unit_input` removed by replacing them."""
    retained_trait_names = {trait.split()[0] for trait in new_stats.traits}
    removed_by_stat = {
        "traits": [trait for trait in previous_stats.traits if trait.split()[0] not in retained_trait_names],
        "powers": [
            power.name
            for power in previous_stats.powers
            if not new_stats.get_power(power.name) and "area" not in unit_input
        ],
    }
    return [
        Diagnostic(
            "caution",
            f"{'stats' if 'stats' in unit_input else stat} replaces its {stat}, so it has lost {removed_text}",
        )
        for stat, removed_names in removed_by_stat.items()
        if (removed_text := name_matching.format_list(removed_names)) and {stat, "stats"} & unit_input.keys()
    ]


def _update_hp_histograms(
    unit: Unit, unit_input: UnitInput, count: int, hp_delta: int, diagnostics: list[Diagnostic]
) -> None:
    """Resize `unit` to `count` figures, and add `hp_delta` hit points to each standing or incapacitated figure."""

    def shift_hp(histogram: HpHistogram) -> HpHistogram:
        return hp_histogram.build_histogram((max(1, hp + hp_delta), figure_count) for hp, figure_count in histogram)

    max_hp = unit.stats.hp
    unit.incapacitated = tuple((condition, shift_hp(histogram)) for condition, histogram in unit.incapacitated)
    histogram = hp_histogram.build_histogram(
        (*hp_histogram.split_most_wounded(shift_hp(unit.hp_histogram), count)[0], (max_hp, max(0, count - unit.count)))
    )
    # An unchanged total keeps the distribution of the wounds.
    if "hp_left" in unit_input and not (
        histogram and unit_input["hp_left"] == str(hp_histogram.sum_hit_points(histogram))
    ):
        explicit_histogram = parse_current_hp(unit_input, count or int(unit.is_lone), max_hp, diagnostics)
        if unit.is_lone and unit.incapacitated and not count:
            condition = unit.incapacitated[0][0]
            unit.incapacitated = ((condition, explicit_histogram),)
            diagnostics.append(
                Diagnostic("caution", f"it is still {condition}, until /gm heal puts it back on its feet")
            )
        else:
            histogram = explicit_histogram
    if histogram and not unit.hp_histogram:
        unit.set_status("fighting")
        unit.incapacitated = () if unit.is_lone else unit.incapacitated
    unit.set_histogram(histogram)


def _migrate_power_use_counts(unit: Unit, previous_stats: Stats) -> None:
    """Keep the use counts of the powers that `unit` still has.

    If a named power replaces its generic area attack, transfer that count to it.
    """
    use_counts, replacement_power = dict(unit.power_use_counts), unit.stats.first_offensive_power
    if (
        replacement_power
        and DEFAULT_POWER_NAME in use_counts
        and not unit.stats.get_power(DEFAULT_POWER_NAME)
        and not previous_stats.get_power(replacement_power.name)
    ):
        use_counts[replacement_power.name] = use_counts[DEFAULT_POWER_NAME]
    set_power_use_counts(unit, use_counts)


def parse_updated_count(unit: Unit, raw_text: str, battle: Battle, diagnostics: list[Diagnostic]) -> int:
    """Return the new figure count of `unit`. A leading + or - makes `raw_text` relative to the current count."""
    text = values.normalize_text(raw_text)
    if text[0] not in "+-":
        return parse_figure_count(raw_text, battle, unit.name, diagnostics)
    delta = parse_figure_count(text[1:].strip(), battle, unit.name, diagnostics) * (1 if text[0] == "+" else -1)
    if unit.count + delta < 1:
        raise UserError(
            f"{unit.name} has only {unit.count:,} standing, and needs at least one. /unit remove takes all."
        )
    diagnostics.append(Diagnostic("read", f"{abs(delta):,} {'more' if delta > 0 else 'fewer'} than its {unit.count:,}"))
    return unit.count + delta
