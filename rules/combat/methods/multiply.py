"""`multiply`: no roll. Each attack scores its chance of a hit."""

from rules.combat.damage_effects import DamageEffect
from rules.combat.methods.base import EventFields
from rules.combat.methods.damage_totals import HitCountMethod, compute_pooled_damage
from rules.combat.planned_attack import PlannedAttack
from rules.dice import hit_fractions
from rules.dice.notation import D4
from rules.dice.rollers import Roller
from rules.model.house_rules import HouseRules
from rules.model.unit import Unit

_D4_FACES = tuple(range(5))


class MultiplyMethod(HitCountMethod):
    def roll_attack(
        self, attack: PlannedAttack, rules: HouseRules, roller: Roller, event_fields: EventFields | None
    ) -> DamageEffect:
        hit_chances = hit_fractions.count_success_faces(attack.get_target_number(rules, attack.routine.primary_attack))
        factors = attack.list_damage_factors(rules)
        if rules.swing:
            factors.append(("swing", roller.roll(attack.unit, "swing", D4, _D4_FACES), 2))
        if event_fields is not None:
            event_fields["hit_chance_in_20"] = hit_chances
        attack_count = attack.attacker_count * len(attack.routine.attacks)
        return compute_pooled_damage(attack, rules, roller, event_fields, attack_count * hit_chances, 20, factors)

    def get_manual_d20_error(self, unit: Unit, target: Unit | None) -> str | None:
        return "multiply rolls no d20 to attack"
