"""Explains an attack under each resolution method: roll, hits and damage."""

from fractions import Fraction

from bot.render.details.casualties import explain_losses
from bot.render.details.rolls import (
    explain_roll,
    explain_size,
    explain_terrain,
    format_attack_bonus,
    format_frontage_limits,
    format_target_ac,
    format_terms,
)
from bot.render.formatting import escape_markdown, format_count, format_decimal, format_roll
from rules.combat.ranks import FRONT_RANK_SIZE
from rules.combat.terrain import WALL_ATTACKER_DIVISOR
from rules.model import events as e

_TIER_DESCRIPTIONS = {
    "wide": "A wide miss (by 10 or more): none",
    "miss": "A miss (by 1 to 9): a third",
    "hit": "A hit (by 0 to 9): two thirds",
    "great": "A great hit (by 10 or more): all",
}
_GENERIC_HITS_TEXT = "of three or more attacks, a miss still lands a third, and a hit two thirds."
_HERO_RULE_TEXT = "Each blow at a hero is rolled by itself, with its own damage."

# Lists every cause, because naming the actual one would reveal the attacker's weapon or traits.
_FIRST_STRIKE_TEXT = (
    "First strike goes to long weapons as melee begins, to walls, to an ambush and to the trait `first-strike`."
)
_FACTOR_LABELS = {
    "lance": "lances charging",
    "long": "set against a charge",
    "charger": "charging",
    "critical": "natural 20",
}


def explain_attack(event: e.AttackEvent) -> list[str | None]:
    special = event.special and f"For you to rule on: {escape_markdown(event.special)}."
    losses = explain_losses(event.losses, event.damage, _format_damage_distribution(event))
    return [
        _FIRST_STRIKE_TEXT if event.strikes_first else None,
        *explain_terrain(event),
        _explain_ranks(event),
        _explain_frontage(event),
        _HERO_RULE_TEXT if event.uses_hero_rule else None,
        *_explain_by_method(event),
        *losses,
        special,
    ]


def _explain_ranks(event: e.AttackEvent) -> str | None:
    if event.rank_limit is None or event.figure_count is None or event.is_diverted:
        return None
    return (
        f"Ranks: the first {FRONT_RANK_SIZE} and a quarter of the other {event.figure_count - FRONT_RANK_SIZE:,}, "
        f"rounded up, can attack: **{event.rank_limit:,}**."
        + (" The defenders are counted likewise." if event.engaged_counts else "")
    )


def _explain_frontage(event: e.AttackEvent) -> str | None:
    """Explain why fewer figures attack than the unit has.

    The result is None or empty if there is nothing to explain.
    """
    limits = "; ".join(format_frontage_limits(event))
    if event.attacker_count is None or event.figure_count is None:
        return f"Front: {limits}." if limits else None
    figure_count = event.rank_limit or event.figure_count
    if event.is_diverted:
        return f"The hero draws {event.attacker_count:,} of its {figure_count:,}: a share, up to the hero's front."
    drawn_off_count = event.diverted_count or 0
    sentences = [f"Heroes draw {drawn_off_count:,} of its {figure_count:,} off."] if drawn_off_count else []
    if event.attacker_count + drawn_off_count < figure_count:
        limits = "; ".join([*format_frontage_limits(event), *_format_front_limits(event, figure_count)])
        limits_text = f" ({limits})" if limits else ""
        sentences.append(
            f"Front: only {event.attacker_count:,} of {figure_count - drawn_off_count:,} "
            f"can get at the target{limits_text}."
        )
    return " ".join(sentences)


def _format_front_limits(event: e.AttackEvent, figure_count: int) -> list[str]:
    """Return a phrase for each unit's front that limits the `figure_count` attackers, or one for a hidden front."""
    limits = []
    if event.attacker_front and event.attacker_front < figure_count:
        limits.append(f"its own front is {event.attacker_front:,}")
    if event.target_front:
        limits.append(f"the target's front of {event.target_front:,} is shared among all who strike at it")
    is_below_wall_limit = (
        "walls" in dict(event.terrain_modifiers)
        and ((event.attacker_count or 0) + (event.diverted_count or 0)) * WALL_ATTACKER_DIVISOR < figure_count
    )
    return limits or ["a front allows fewer still"] * (is_below_wall_limit and not event.place_width)


def _explain_by_method(event: e.AttackEvent) -> list[str | None]:
    match event.method:
        case "attack-roll":
            return [explain_roll(event, event.outcome), _explain_hit_fraction(event), _explain_pooled_damage(event)]
        case "multiply":
            return [*_explain_multiply_hits(event), _explain_pooled_damage(event)]
        case "margin":
            return [explain_size(event), explain_roll(event, event.outcome), _explain_margin_damage(event)]
        case "every-blow":
            return [
                _explain_bonus_and_armour(event),
                *(_explain_weapon_result(weapon_result, event) for weapon_result in event.weapon_results),
                _explain_double_damage(event),
                f"A drain adds a hit die's worth a level: {event.drain_damage:,} hp." if event.drain_damage else None,
                _explain_unused_attacks(event),
            ]


def _format_damage_distribution(event: e.AttackEvent) -> str:
    """Return a clause that says how the damage is applied to a group, or "" for one pooled total."""
    if event.method == "every-blow":
        return ", blow by blow,"
    return (
        f", {event.damage_per_figure:,} to a figure,"
        if event.damage_per_figure and event.engaged_counts and event.engaged_counts[1] > 1
        else ""
    )


def _explain_hit_fraction(event: e.AttackEvent) -> str | None:
    if event.attack_count is None or event.hit_count is None or event.outcome is None:
        # The text must not depend on the attack count, which fog may hide from this viewer.
        return f"Hits: {_GENERIC_HITS_TEXT}" if event.outcome in ("miss", "hit") else None
    if event.outcome == "fumble":
        return "Hits: none. A natural 1 is a fumble."
    hits = f"**{format_count(int(event.hit_count), 'hit')}**"
    if event.attack_count <= 2:
        return (
            f"Hits: with {format_count(event.attack_count, 'attack')} it is an ordinary roll "
            f"(20 always hits, 1 never): {hits}."
        )
    third = (event.attack_count + 1) // 3
    routine = (
        f" ({event.attacker_count:,} × {event.attack_count // (event.attacker_count or 1)})"
        if event.attack_count != event.attacker_count
        else ""
    )
    if event.d20 == 20 and event.outcome == "miss":
        return (
            f"Hits: a natural 20 scores at least a third of {event.attack_count:,} attacks, and at least two: {hits}."
        )
    doubling_text = f"2 × {third:,} = " if event.outcome == "hit" else ""
    return f"{_TIER_DESCRIPTIONS[event.outcome]} of {event.attack_count:,} attacks{routine}, so {doubling_text}{hits}."


def _explain_multiply_hits(event: e.AttackEvent) -> list[str | None]:
    if event.hit_count is None:
        return []
    hits = f"**{format_decimal(event.hit_count)}**"
    if event.hit_chance_in_20 is None:
        return [
            _explain_bonus_and_armour(event),
            f"Hits: {event.attack_count:,} attacks × the chance of a hit = {hits}.",
        ]
    return [
        f"Chance: 21{format_attack_bonus(event)} − {format_target_ac(event)}, "
        f"kept within 1 to 19: **{event.hit_chance_in_20}** in 20.",
        f"Hits: {event.attack_count:,} attacks × {event.hit_chance_in_20}/20 = {hits}.",
    ]


def _explain_bonus_and_armour(event: e.AttackEvent) -> str | None:
    return (
        None
        if event.attack_bonus is None and event.ac is None
        else f"Each blow: d20{format_attack_bonus(event)} against {format_target_ac(event)}."
    )


def _format_damage_factors(event: e.AttackEvent) -> str:
    terms = []
    for reason, numerator, denominator in event.damage_factors or ():
        partial_note = (
            ": only that part of the routine doubles"
            if reason in ("lance", "long", "charger") and numerator != 2 * denominator
            else ""
        )
        terms.append(
            f" ÷ 2 × {numerator} (swing, 1d4)"
            if reason == "swing"
            else f" × {Fraction(numerator, denominator)} ({_FACTOR_LABELS[reason]}{partial_note})"
        )
    return "".join(terms)


def _count_routine_attacks(event: e.AttackEvent) -> int:
    return (event.routine or "").count("/") + 1


def _explain_pooled_damage(event: e.AttackEvent) -> str | None:
    if not event.hit_count or not event.damage:
        return None
    hits, routine, total = (
        format_decimal(event.hit_count),
        escape_markdown(event.routine or ""),
        f"**{event.damage:,}**",
    )
    if event.damage_per_hit:
        attack_count = _count_routine_attacks(event)
        routine_damage = format_decimal(event.damage_per_hit[0] * attack_count / event.damage_per_hit[1])
        per_hit_text = routine_damage if attack_count == 1 else f"{routine_damage}/{attack_count}"
        calculation, exact_damage = (
            f"{hits} × {per_hit_text} ({event.damage_mode} of {routine})",
            event.hit_count * event.damage_per_hit[0] / event.damage_per_hit[1],
        )
    elif event.hit_die:
        hp, dice = event.hit_die
        calculation, exact_damage = f"{hits} × {hp:,} hp ÷ {dice} HD", event.hit_count * hp / dice
        if event.damaging_attack_count is not None and event.damaging_attack_count < (
            attack_count := _count_routine_attacks(event)
        ):
            calculation, exact_damage = (
                f"{calculation} × {event.damaging_attack_count}/{attack_count} that wound",
                exact_damage * event.damaging_attack_count / attack_count,
            )
    elif event.rolled_damage is not None:
        roll_source = "entered" if event.is_manual_damage else "rolled"
        calculation, exact_damage = (
            f"{format_decimal(event.rolled_damage)} ({routine}, {roll_source} for the hits)",
            event.rolled_damage,
        )
    else:
        return f"Damage: {total}."
    for _, numerator, denominator in event.damage_factors or ():
        exact_damage *= numerator / denominator
    calculation += _format_damage_factors(event)
    if event.drain_damage:
        per_hit_text = f"{event.drain_damage:,}" + (
            "" if event.attack_count == event.attacker_count else f"/{_count_routine_attacks(event)}"
        )
        calculation = (
            f"{calculation + ' + ' if exact_damage else ''}{hits} × {per_hit_text} drained (a hit die's worth a level)"
        )
        exact_damage += event.hit_count * event.drain_damage / _count_routine_attacks(event)
    elif event.drain_damage is None and "drain" in routine:
        return f"Damage: {total}, with what it drains."
    rounding_text = (
        "" if abs(exact_damage - event.damage) < 0.005 else f"{format_decimal(exact_damage)}, which counts as "
    )
    return f"Damage: {calculation} = {rounding_text}{total}."


def _explain_margin_damage(event: e.AttackEvent) -> str | None:
    if event.outcome == "fumble":
        return "A natural 1 is a fumble: no damage."
    if (
        event.damage_per_figure is None
        or not event.engaged_counts
        or (not event.damage_per_figure and event.rolled_damage is None)
    ):
        return None
    calculation = ""
    if event.rolled_damage is not None and event.margin is not None:
        roll_source = "entered" if event.is_manual_damage else "rolled"
        calculation = (
            f"{format_decimal(event.rolled_damage)} ({escape_markdown(event.routine or '')}, {roll_source})"
            f"{format_terms((('margin', event.margin),))}"
        )
        min_damage = int(event.margin >= 0)
        calculation += f", at least {min_damage}" if event.rolled_damage + event.margin < min_damage else ""
        calculation = (
            f"({calculation}){_format_damage_factors(event)}, rounded down, = "
            if event.damage_factors
            else f"{calculation} = "
        )
    if event.drain_damage:
        calculation = (
            f"{calculation.removesuffix(' = ') + ', + ' if calculation else ''}{event.drain_damage:,} drained = "
        )
    engaged_count = event.engaged_counts[1]
    if event.damaged_figure_count is not None and event.damaged_figure_count < engaged_count:
        standing_text = format_count(event.damaged_figure_count, "still stands", "still stand")
        target_text = f" to each of those engaged, of whom {standing_text}"
    else:
        target_text = f" to each of {engaged_count:,}" if engaged_count > 1 else ""
    return f"Damage: {calculation}**{event.damage_per_figure:,}**{target_text}."


def _explain_weapon_result(weapon_result: e.WeaponResult, event: e.AttackEvent) -> str | None:
    if weapon_result.attack_count is None:
        return None
    weapon_text = f" ({escape_markdown(weapon_result.weapon)})" if weapon_result.weapon else ""
    target_text = (
        f" at {escape_markdown(weapon_result.target.name)}" if weapon_result.target.id != event.target.id else ""
    )
    target_number_text = ""
    if weapon_result.target_number is not None:
        target_number_text = f", needing {min(20, max(2, weapon_result.target_number))}" + (
            " with +1 for weapon v armour" if weapon_result.weapon_modifier else ""
        )
    roll_text = f" {format_roll(weapon_result.d20)}," if weapon_result.d20 else ""
    casualties_text = f", felling {weapon_result.killed_count:,}" if weapon_result.killed_count else ""
    casualties_text += (
        f", striking down {weapon_result.incapacitated_count:,}" if weapon_result.incapacitated_count else ""
    )
    damage_text = f" for **{weapon_result.damage:,}**" if weapon_result.damage or not weapon_result.hit_count else ""
    result = f"**{weapon_result.hit_count:,}** hit{damage_text}{casualties_text}"
    attacks_text = format_count(weapon_result.attack_count, "attack")
    return f"{attacks_text}{weapon_text}{target_text}{target_number_text}:{roll_text} {result}."


def _explain_unused_attacks(event: e.AttackEvent) -> str | None:
    return (
        f"Nobody was left standing for {format_count(event.unused_attack_count, 'attack')}."
        if event.unused_attack_count
        else None
    )


def _explain_double_damage(event: e.AttackEvent) -> str | None:
    return " ".join(f"Double damage: {_FACTOR_LABELS[reason]}." for reason, _, _ in event.damage_factors or ())
