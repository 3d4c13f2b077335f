"""Decides when a commanded side's hidden units come out, unless the search finds a better moment."""

from rules.battle import Battle
from rules.combat.movement_queries import get_distance
from rules.model.unit import Unit

MAX_HIDDEN_ROUNDS = 6


def should_spring_ambush(battle: Battle, unit: Unit) -> bool:
    """Return whether the hidden `unit` should attack in the next round.

    It should once an enemy is next to it, its side has no other unit fighting, or it has waited too long to matter.
    """
    fighting_units = [other for other in battle.units if other.is_targetable]
    return (
        battle.round >= MAX_HIDDEN_ROUNDS
        or all(other.side != unit.side for other in fighting_units)
        or any(other.side != unit.side and get_distance(battle, unit, other) <= 1 for other in fighting_units)
    )
