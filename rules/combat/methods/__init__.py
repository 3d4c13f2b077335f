"""The attack resolution methods, one per module, each implementing `base.ResolutionMethod`."""

from rules.battle import Battle
from rules.combat.methods.attack_roll import AttackRollMethod
from rules.combat.methods.base import ResolutionMethod
from rules.combat.methods.every_blow import EveryBlowMethod
from rules.combat.methods.hero_attack_roll import HeroAttackRollMethod
from rules.combat.methods.margin import MarginMethod
from rules.combat.methods.multiply import MultiplyMethod

RESOLUTION_METHODS: dict[str, ResolutionMethod] = {
    "attack-roll": AttackRollMethod(),
    "multiply": MultiplyMethod(),
    "margin": MarginMethod(),
    "every-blow": EveryBlowMethod(),
}
_HERO_ATTACK_ROLL = HeroAttackRollMethod()


def select_method(battle: Battle) -> ResolutionMethod:
    """Return the method that resolves attacks in `battle`. Only a battle with a hero pays for the hero checks."""
    if battle.rules.method == "attack-roll" and any(unit.is_hero for unit in battle.units):
        return _HERO_ATTACK_ROLL
    return RESOLUTION_METHODS[battle.rules.method]
