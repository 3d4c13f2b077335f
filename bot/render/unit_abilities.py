"""Descriptions of a creature's riders, traits and powers."""

import re

from bot.render.formatting import escape_markdown, format_count
from bot.render.report.casualties import CONDITION_PHRASES
from rules.combat.traits import parse_trait
from rules.model import name_matching
from rules.model.attack import RIDER_SAVES, Routine
from rules.model.power import DEFAULT_POWER_NAME, Power
from rules.model.stats import Stats

_AFFECTED_FIGURE_LABELS = {"any": "figures", "living": "living figures", "persons": "persons"}
_ALONGSIDE_TEXTS = {"melee": "As well as its attacks, at those in melee with it", "any": "As well as its attacks"}


def format_ability_lines(stats: Stats, uses_left: dict[str, int | None], *, has_battlefield: bool) -> list[str]:
    """Return a bullet line for each rider, trait and power in `stats`.

    `uses_left` maps power names to remaining uses; a power that it omits has all its uses.
    """
    routines = [routine for routine in (stats.melee, stats.lance, stats.missile) if routine]
    lines = list(dict.fromkeys(line for routine in routines for line in _format_rider_lines(routine)))
    lines += [
        f"{parse_trait(trait).format_description()}."
        for trait in list_relevant_traits(stats, has_battlefield=has_battlefield)
    ]
    for power in stats.powers:
        remaining_uses = uses_left.get(power.name, power.uses)
        uses_text = f" ({format_remaining_uses(remaining_uses)})" if remaining_uses is not None else ""
        lines.append(f"**{escape_markdown(format_power_title(power))}**{uses_text}: {format_power_description(power)}.")
    return [f"• {line}" for line in lines]


def format_ability_summary(stats: Stats, *, has_battlefield: bool) -> list[str]:
    """Return one line with each trait's first clause and each power's uses, or no line if there are none."""
    traits = [
        re.split(r"[:,.]", parse_trait(trait).format_description())[0]
        for trait in list_relevant_traits(stats, has_battlefield=has_battlefield)
    ]
    powers = [format_power_title(power) + (f" ×{power.uses}" if power.uses else "") for power in stats.powers]
    return [escape_markdown(" · ".join([*traits, *powers]))] if traits or powers else []


def list_relevant_traits(stats: Stats, *, has_battlefield: bool) -> list[str]:
    """Return the traits in `stats`, omitting movement traits unless `has_battlefield` is true."""
    return [trait for trait in stats.traits if has_battlefield or not parse_trait(trait).is_positional]


def format_power_title(power: Power) -> str:
    return power.name[0].upper() + power.name[1:] if power.name != DEFAULT_POWER_NAME else "Area attack"


def format_remaining_uses(remaining_uses: int | None) -> str:
    return "no limit" if remaining_uses is None else f"{format_count(remaining_uses, 'use')} left"


def _format_rider_lines(routine: Routine) -> list[str]:
    lines = []
    for attack in routine.attacks:
        if attack.drain_levels:
            lines.append(f"A hit drains {format_count(attack.drain_levels, 'level')}, each worth a hit die of damage.")
        elif attack.rider:
            save, condition = RIDER_SAVES[attack.rider.effect]
            lines.append(
                f"{attack.rider.effect.capitalize()}: a figure that is hit saves against {save}, "
                f"or {CONDITION_PHRASES[condition][0]}."
            )
    return lines


def format_power_description(power: Power) -> str:
    """Describe `power`, effect first, so that the text still works when truncated for a menu option."""
    clauses = [_format_power_effect(power)]
    if power.save:
        penalty = f" at −{power.save_penalty}" if power.save_penalty else ""
        lone_penalty = f" (−{power.lone_save_penalty} for a lone figure)" if power.lone_save_penalty else ""
        save_halves = power.effect in ("damage", "missiles") and not power.save_negates
        clauses.append(
            f"a save against {power.save}{penalty}{lone_penalty} {'halves' if save_halves else 'negates'} it"
        )
    if power.with_attacks:
        clauses.append(_ALONGSIDE_TEXTS[power.with_attacks].lower())
    return "; ".join(clauses)


def _format_power_effect(power: Power) -> str:
    damage_types = name_matching.format_list(damage_type for damage_type in power.kinds if damage_type != "magic")
    damage = f"{power.dice or 'its hit points in'} {damage_types} damage".replace("  ", " ")
    match power.effect:
        case "ruling":
            return "the GM rules on what it does"
        case "damage":
            return f"{damage} to {_format_affected_figures(power)}"
        case "missiles":
            return f"{power.affected_dice} × {damage}, a figure each or all on a lone one"
        case "turn":
            return f"turns or destroys {power.affected_dice} HD of undead, as a cleric of level {power.level}"
        case "bless" | "blight":
            amount, target_text = ("+1", "a friendly") if power.is_beneficial else ("−1", "an enemy")
            return f"{amount} to attack, damage and morale for {target_text} unit (morale only if over 40 or in melee)"
        case "cure":
            return f"restores {power.dice} hp to one friendly figure" + (
                ", or frees one from paralysis" * power.cures_paralysis
            )
    affects_one_figure = not power.by_hit_dice and str(power.affected_dice) == "1"
    return f"{_format_affected_figures(power)} {CONDITION_PHRASES[power.effect][not affects_one_figure]}"


def _format_affected_figures(power: Power) -> str:
    text = _AFFECTED_FIGURE_LABELS[power.affects]
    if power.by_hit_dice:
        text = f"{power.affected_dice} HD of {text}"
    else:
        text = f"one {text.removesuffix('s')}" if str(power.affected_dice) == "1" else f"{power.affected_dice} {text}"
    if max_hit_dice := power.max_hd:
        text += f" under {max_hit_dice.whole} HD" if max_hit_dice.modifier < 0 else f" of up to {max_hit_dice} HD"
    return text + (f" (or one of {power.single_target_max_hd})" if power.single_target_max_hd else "")
