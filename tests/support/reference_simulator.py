"""A reference simulator of man-to-man combat that rolls one figure and one die at a time.

It is written from the manual and imports nothing from the engine.
"""

from dataclasses import dataclass, field
from math import ceil

SAVES = {"death": 12, "paralysis": 14}
RIDERS = {  # (save type, state of a figure that fails the save)
    "poison": ("death", "slain"),
    "paralysis": ("paralysis", "helpless"),
    "sickness": ("death", "helpless"),
    "petrification": ("paralysis", "stone"),
}


@dataclass
class Weapon:
    name: str
    dice: tuple[int, int, int] | None  # (count, faces, modifier)
    rider: str = ""
    kinds: tuple[str, ...] = ("blow",)

    def __str__(self):
        dice = " {}d{}{:+}".format(*self.dice) if self.dice else ""
        return f"{self.name}{dice}{self.rider and ' + '}{self.rider}"


@dataclass
class Troop:
    figure_hp: list[int]
    weapons: list[Weapon] = field(default_factory=list)
    target_number: int = 11  # to hit the enemy troop
    hd: int = 1
    traits: tuple[str, ...] = ()
    charges: bool = False

    def get_trait_arguments(self, trait):
        """Return the words that follow the name of `trait`, or None if the troop lacks it."""
        return next((entry.split()[1:] for entry in self.traits if entry.split()[0] == trait), None)


class TroopState:
    """The mutable state of a troop during one battle."""

    def __init__(self, troop):
        self.troop, self.max_hp = troop, max(troop.figure_hp)
        self.standing = sorted(troop.figure_hp)
        self.incapacitated = {"helpless": [], "stone": []}
        self.first_hurt_round, self.burnt = None, False


def simulate_battle(random, first, second, rounds):
    """Fight up to `rounds` rounds between the troops `first` and `second`, and return their final states."""
    states = TroopState(first), TroopState(second)
    for round_number in range(1, rounds + 1):
        if not all(state.standing for state in states):
            break
        for step in ("first-strike", "", "strikes-last"):
            acting = [
                (state, enemy) for state, enemy in (states, states[::-1]) if _get_attack_step(state.troop) == step
            ]
            for state, enemy, figure_count, weapons in [
                (attacker, enemy, len(attacker.standing), _get_weapons(attacker)) for attacker, enemy in acting
            ]:
                hit_count = sum(
                    _roll_attacks(random, state.troop, figure_count, weapon, enemy, round_number) for weapon in weapons
                )
                if "dies-stinging" in state.troop.traits:
                    state.standing = state.standing[hit_count:]
        for state in states:
            _apply_regeneration(state, round_number)
    return states


def _get_attack_step(troop):
    return next((trait for trait in troop.traits if trait in ("first-strike", "strikes-last")), "")


def _get_weapons(state):
    if "heads" in state.troop.traits and state.standing:
        return state.troop.weapons[:1] * ceil(sum(state.standing) / len(state.standing) / 8)
    return state.troop.weapons


def _roll_attacks(random, troop, figure_count, weapon, enemy, round_number):
    """Attack once per figure, cycling through the defenders from the most wounded. Return the number of hits."""
    kinds = {*weapon.kinds, *troop.traits}
    if kinds & {"needs-magic", "needs-silver"}:
        kinds.add("magic")
    rider = weapon.rider if _is_affected_by_rider(troop, weapon.rider, enemy.troop) else ""
    defender_hp, conditions, hit_count = enemy.standing, {}, 0
    if not defender_hp or not _is_vulnerable(enemy.troop, kinds) or not (weapon.dice or rider):
        return 0
    for attack_index in range(figure_count):
        d20, index = random.randrange(20) + 1, attack_index % len(defender_hp)
        if d20 == 1 or (d20 < troop.target_number and d20 < 20):
            continue
        hit_count += 1
        damage = _roll_damage(
            random, weapon, troop.charges and round_number == 1, _takes_half_damage(enemy.troop, kinds)
        )
        if rider.startswith("drain"):
            damage += ceil(int(rider.split()[1]) * enemy.max_hp / enemy.troop.hd)
        elif rider and random.randrange(20) + 1 < SAVES[RIDERS[rider][0]]:
            conditions[index] = RIDERS[rider][1]
        defender_hp[index] -= damage
        if damage:
            enemy.first_hurt_round = enemy.first_hurt_round or round_number
            enemy.burnt = enemy.burnt or bool(kinds & {"fire", "acid"})
    for index, condition in conditions.items():
        if defender_hp[index] > 0 and condition != "slain":
            enemy.incapacitated[condition].append(defender_hp[index])
    enemy.standing = sorted(hp for index, hp in enumerate(defender_hp) if hp > 0 and index not in conditions)
    return hit_count


def _roll_damage(random, weapon, doubled, halved):
    if not weapon.dice:
        return 0
    count, faces, modifier = weapon.dice
    damage = max(1, sum(random.randrange(faces) + 1 for _ in range(count)) + modifier) * (2 if doubled else 1)
    return max(1, damage // 2) if halved else damage


def _is_vulnerable(troop, kinds):
    required_types = troop.get_trait_arguments("only") or []
    required_types += ["magic"] * ("needs-magic" in troop.traits) + ["magic", "silver"] * (
        "needs-silver" in troop.traits
    )
    ignored_types = (troop.get_trait_arguments("immune") or []) + (
        (troop.get_trait_arguments("inured") or []) if "magic" not in kinds else []
    )
    return (not required_types or kinds & set(required_types)) and ("blow" in kinds or not kinds & set(ignored_types))


def _takes_half_damage(troop, kinds):
    halved_types = troop.get_trait_arguments("half-damage")
    return halved_types is not None and (not halved_types or kinds & set(halved_types))


def _is_affected_by_rider(attacker, rider, troop):
    if {"unliving", "undead"} & set(troop.traits):
        return rider == "petrification"
    return not (rider == "paralysis" and "ghoulish" in attacker.traits and (troop.hd >= 5 or "elf" in troop.traits))


def _apply_regeneration(state, round_number):
    amount = state.troop.get_trait_arguments("regenerates")
    is_suppressed = "trollish" in state.troop.traits and (
        state.burnt or round_number < (state.first_hurt_round or round_number) + 3
    )
    if amount and not is_suppressed:
        state.standing = [min(state.max_hp, hp + int(amount[0])) for hp in state.standing]
