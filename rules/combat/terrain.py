"""Terrain effects on attacks and morale."""

from rules.battle import Battle
from rules.combat.planned_attack import ModifierTerm, PlannedAttack
from rules.model.battlefield import Terrain
from rules.model.unit import Unit

WALL_ATTACKER_DIVISOR = 4  # one figure in this many can attack a unit on walls
_WALLS_MODIFIER = "walls", 4


def get_terrain(battle: Battle, unit: Unit) -> Terrain:
    return battle.field.places[unit.place].terrain if battle.field and unit.place else "open"


def controls_terrain(battle: Battle, unit: Unit, terrain: Terrain) -> bool:
    """Return whether `unit` is in a place with `terrain` that its side controls."""
    place = unit.place
    if not (place and battle.field and battle.field.places[place].terrain == terrain):
        return False
    return (place, unit.side) in battle.place_controllers


def is_protected_by_walls(battle: Battle, unit: Unit, attacker: Unit) -> bool:
    return controls_terrain(battle, unit, "walls") and not attacker.is_flying


def can_be_charged(battle: Battle, target: Unit, attacker: Unit) -> bool:
    terrain = get_terrain(battle, target)
    return terrain != "woods" and (terrain != "walls" or attacker.is_flying)


def apply_terrain_modifiers(
    battle: Battle, attack: PlannedAttack, *, target_falling_back: bool = False, attacker_in_melee: bool = False
) -> None:
    """Set the attack and AC modifiers that `attack` gets from terrain and position.

    `attacker_in_melee` means that the attacker is itself attacked in melee on a battlefield.
    """
    unit, target, is_missile = attack.unit, attack.target, not attack.is_melee
    modifiers = [("hill", 1)] if controls_terrain(battle, unit, "hill") else []
    if target_falling_back and not is_missile:
        modifiers.append(("target falling back", 2))
    if attacker_in_melee and is_missile:
        modifiers.append(("shooting in melee", -4))
    attack.terrain_attack_modifiers = modifiers
    attack.terrain_ac_modifiers = list_terrain_ac_modifiers(battle, unit, target, is_missile)
    attack.is_against_walls = _WALLS_MODIFIER in attack.terrain_ac_modifiers


def list_terrain_ac_modifiers(battle: Battle, unit: Unit, target: Unit, is_missile: bool) -> list[ModifierTerm]:
    """Return the terms that terrain and a screen add to the AC of `target` against `unit`."""
    modifiers = [("woods", 2)] if is_missile and get_terrain(battle, target) == "woods" else []
    if is_protected_by_walls(battle, target, unit):
        modifiers.append(_WALLS_MODIFIER)
    elif is_missile and target.screen_id:
        modifiers.append(("cover", 4))
    return modifiers


def get_terrain_morale_modifiers(battle: Battle, unit: Unit) -> list[ModifierTerm]:
    return [("hill", 1)] if controls_terrain(battle, unit, "hill") else []
