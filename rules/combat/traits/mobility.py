"""Traits that change how a unit moves or is reached. Movement and blocking code checks them by name."""

from rules.combat.traits.base import Trait
from rules.model.unit import Unit

MIN_FAST_MOVE_FEET = 180  # per turn
MAX_FAST_FIGURES = 100  # a larger unit moves at normal speed
FLYING_EXPLANATION = "flying as passing over screens and walls. To keep it clear of melee too, add out-of-reach"


class Fast(Trait):
    name = "fast"
    aliases = ("mounted",)
    description_template = f"On a field it moves two places a round, if it has {MAX_FAST_FIGURES} figures or fewer"
    is_positional = True


class Flying(Trait):
    name = "flying"
    aliases = ("flies",)
    description_template = "Flies: it is fast, nothing holds it up, and it ignores walls"
    is_positional = True


def has_fast_movement(unit: Unit) -> bool:
    """Return whether the figures of `unit` are fast, fly or carry lances, however many they are."""
    stats = unit.stats
    return bool(
        Fast.name in stats.traits or unit.is_flying or stats.lance or (stats.melee and "lance" in stats.melee.kinds)
    )


class Fixed(Trait):
    name = "fixed"
    description_template = "Never moves, like a gate or an engine"
    is_positional = True


class OutOfReach(Trait):
    name = "out-of-reach"
    description_template = "Melee reaches it only from those that it attacked in melee last round"

    def is_reachable_by(self, unit: Unit, attacker: Unit) -> bool:
        target_id = unit.last_melee_target_id
        engaged_attacker = target_id is not None and target_id in (attacker.id, attacker.group_id)
        return engaged_attacker or self.name in attacker.stats.traits
