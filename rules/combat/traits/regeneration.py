"""Traits that restore hit points."""

from rules.combat.traits.base import Trait
from rules.model.unit import Unit

REGENERATION_DELAY_ROUNDS = 3  # counted after the round of the first damage
MAX_BURNT_MORALE = 8


class Regenerates(Trait):
    name = "regenerates"
    aliases = ("regeneration", "regenerate")
    argument_type = "a number"
    description_template = "Each standing figure regains {} hp a round"

    def get_regenerated_hp(self, unit: Unit) -> int:
        return self.amount


class Trollish(Trait):
    name = "trollish"
    description_template = (
        "Starts to regenerate three rounds after it is first hurt, and its slain rise again if its side holds the "
        "field. Fire or acid ends both, and its morale is then 8 at most"
    )

    def on_damaged(self, unit: Unit, damage_types: frozenset[str]) -> None:
        unit.rounds_hurt = unit.rounds_hurt or 1
        unit.burnt = unit.burnt or bool(damage_types & {"fire", "acid"})

    def on_round_end(self, unit: Unit) -> None:
        # A unit that starts the battle wounded counts as damaged in its first round.
        rounds_hurt = unit.rounds_hurt or int(unit.hp_left < unit.count * unit.stats.hp)
        unit.rounds_hurt = min(rounds_hurt + 1, REGENERATION_DELAY_ROUNDS + 2) if rounds_hurt else 0

    def can_regenerate(self, unit: Unit) -> bool:
        return unit.rounds_hurt > REGENERATION_DELAY_ROUNDS + 1 and not unit.burnt

    def modify_morale(self, unit: Unit, score: int) -> int:
        return min(score, MAX_BURNT_MORALE) if unit.burnt else score

    def revives_after_battle(self, unit: Unit) -> bool:
        return not unit.burnt
