"""The interface of a resolution method. A method mutates no unit: the caller applies the effect that it returns."""

from abc import ABC, abstractmethod
from typing import Any

from rules.combat.damage_effects import DamageEffect
from rules.combat.planned_attack import PlannedAttack
from rules.dice.rollers import Roller
from rules.model.house_rules import HouseRules
from rules.model.unit import Unit

EventFields = dict[str, Any]  # keyword arguments for the event, such as `AttackEvent`


class ResolutionMethod(ABC):
    rolls_individual_saves = False  # whether each figure in a group rolls its own save
    counts_attacks = True  # if so, heroes can divert some of the attacks

    @abstractmethod
    def roll_attack(
        self, attack: PlannedAttack, rules: HouseRules, roller: Roller, event_fields: EventFields | None
    ) -> DamageEffect:
        """Roll `attack` and return its effect. Write the calculation to `event_fields`, unless that is None."""

    def has_few_outcomes(self, rules: HouseRules) -> bool:
        """Return whether forecast trials that have diverged are likely to reach the same state again."""
        return False

    def get_manual_d20_error(self, unit: Unit, target: Unit | None) -> str | None:
        """Return why `unit` would not use a manual d20 against `target` (None if unknown), or None if it would."""
        return None

    def get_manual_damage_error(self, unit: Unit, target: Unit | None, rules: HouseRules) -> str | None:
        """Return why `unit` would not use a manual damage roll against `target`, or None if it would."""
        return None
