"""Resolution of powers that deal no damage: cure, bless, blight and unmodelled spells."""

from typing import Any

from rules.combat.context import CombatContext
from rules.combat.planned_attack import PlannedAttack
from rules.combat.power_targets import MAX_BLESSED_FIGURES, can_power_affect
from rules.combat.traits import get_save_score
from rules.dice import hit_fractions
from rules.dice.notation import D20
from rules.model.events import SupportPowerEvent, UnitRef
from rules.model.hp_histogram import apply_per_figure_healing, build_histogram, count_figures, split_most_wounded
from rules.model.power import Power
from rules.model.unit import Modifier

BATTLE_SCOPED_MODIFIER_REASONS = ("bless", "blight")  # these modifiers end with the battle


def resolve_support_power(context: CombatContext, attack: PlannedAttack, power: Power) -> None:
    """Apply the non-damaging `power` to `attack.target`, and record the event."""
    event_fields: dict[str, Any] = {"result": "unneeded" if power.is_beneficial else "nothing"}
    if power.needs_ruling:
        event_fields = {"result": "ruling"}
    elif can_power_affect(power, attack.target):
        event_fields = (
            _apply_cure(context, attack, power)
            if power.effect == "cure"
            else _apply_bless_or_blight(context, attack, power)
        )
    if context.record_events:
        context.events.append(
            SupportPowerEvent(
                unit=UnitRef.from_unit(attack.unit),
                target=UnitRef.from_unit(attack.target),
                power=power.name,
                **event_fields,
            )
        )


def _apply_cure(context: CombatContext, attack: PlannedAttack, power: Power) -> dict[str, Any]:
    """Treat one figure per caster and return the event fields.

    Paralysed figures are freed if `power` can do so. Otherwise the most wounded are healed.
    """
    target, max_hp, hp_before = attack.target, attack.target.stats.hp, attack.target.hp_left
    if power.cures_paralysis and (freed := target.remove_incapacitated(attack.figure_count, ["paralysed"])):
        target.restore_figures(freed)
        return {"result": "freed", "figure_count": count_figures(freed)}
    assert power.dice
    amount = max(1, context.roller.roll(attack.unit, "damage", power.dice))
    treated, others = split_most_wounded(target.hp_histogram, attack.figure_count)
    target.set_histogram(build_histogram((*apply_per_figure_healing(treated, amount, max_hp), *others)))
    return {
        "result": "healed",
        "dice": str(power.dice),
        "healing_per_figure": amount,
        "is_manual_roll": context.roller.last_roll_was_manual,
        "figure_count": sum(count for hp, count in treated if hp < max_hp),
        "hp": target.hp_left - hp_before,
    }


def _apply_bless_or_blight(context: CombatContext, attack: PlannedAttack, power: Power) -> dict[str, Any]:
    """Add the modifier to `attack.target` unless it saves, and return the event fields."""
    target = attack.target
    event_fields: dict[str, Any] = {}
    if power.save:
        save_target = get_save_score(target, power.save) + power.save_penalty
        passes_by_face = hit_fractions.get_successes_by_roll(1, save_target)
        d20 = context.roller.roll(target, "save", D20, passes_by_face)
        event_fields = {"d20": d20, "is_manual_roll": context.roller.last_roll_was_manual, "score": save_target}
        if passes_by_face[d20]:
            return event_fields | {"result": "saved"}
    amount = 1 if power.effect == "bless" else -1
    only_morale = (
        attack.defender_count > MAX_BLESSED_FIGURES * attack.figure_count or target.id in context.previous_melee_ids
    )
    combat_bonus = 0 if only_morale else amount
    target.modifiers = (
        *target.modifiers,
        Modifier(power.effect, attack=combat_bonus, damage=combat_bonus, morale=amount),
    )
    return event_fields | {"result": "blessed" if amount > 0 else "blighted", "is_morale_only": only_morale}
