"""`attack-roll` in a battle with heroes. Each attack on a hero is rolled separately, and a hero's damage is rolled."""

from dataclasses import replace
from functools import lru_cache

from rules.combat.damage_effects import DamageEffect
from rules.combat.methods.attack_roll import AttackRollMethod
from rules.combat.methods.base import EventFields
from rules.combat.methods.every_blow import EveryBlowMethod
from rules.combat.planned_attack import PlannedAttack
from rules.dice.rollers import Roller
from rules.model.house_rules import HouseRules
from rules.model.unit import Unit

_EVERY_BLOW = EveryBlowMethod()


class HeroAttackRollMethod(AttackRollMethod):
    def roll_attack(
        self, attack: PlannedAttack, rules: HouseRules, roller: Roller, event_fields: EventFields | None
    ) -> DamageEffect:
        if attack.target.is_hero:
            if event_fields is not None:
                event_fields.update(method="every-blow", uses_hero_rule=True)
            return _EVERY_BLOW.roll_attack(attack, rules, roller, event_fields)
        if attack.unit.is_hero:
            rules = _derive_hero_rules(rules)
        return super().roll_attack(attack, rules, roller, event_fields)

    def has_few_outcomes(self, rules: HouseRules) -> bool:
        return False

    def get_manual_d20_error(self, unit: Unit, target: Unit | None) -> str | None:
        if target and target.is_hero and unit.count > 1:
            return "each blow at a hero is rolled by itself, so a group has no one roll to enter"
        return None

    def get_manual_damage_error(self, unit: Unit, target: Unit | None, rules: HouseRules) -> str | None:
        if target and target.is_hero:
            return self.get_manual_d20_error(unit, target)
        return super().get_manual_damage_error(unit, target, _derive_hero_rules(rules) if unit.is_hero else rules)


@lru_cache(maxsize=64)
def _derive_hero_rules(rules: HouseRules) -> HouseRules:
    """Return `rules` as they apply to a hero's attack: `damage` is "rolled" unless it is "hits"."""
    return rules if rules.damage == "hits" else replace(rules, damage="rolled")
