"""Traits that improve saving throws."""

from rules.combat.traits.base import Trait
from rules.model.hit_dice import SaveType


class SaveBonus(Trait):
    name = "save-bonus"
    argument_type = "a number"
    description_template = "+{} to all saves"

    def get_save_bonus(self, save_type: SaveType, damage_types: frozenset[str]) -> int:
        return self.amount


class SpellSaveBonus(SaveBonus):
    name = "spell-save-bonus"
    description_template = "+{} to saves against spells"

    def get_save_bonus(self, save_type: SaveType, damage_types: frozenset[str]) -> int:
        return self.amount if save_type == "spells" else 0
