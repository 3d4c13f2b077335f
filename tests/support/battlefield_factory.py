"""Builds battles on a battlefield for testing the rules without the bot."""

from contextlib import suppress
from random import Random

from rules import placement, roster
from rules.errors import UserError
from rules.model.battlefield import TERRAIN_DESCRIPTIONS
from rules.model.house_rules import METHOD_DESCRIPTIONS
from rules.model.order import ACTION_DESCRIPTIONS
from rules.orders import give_order
from rules.parsing.battlefield_layout import LAYOUT_PRESETS
from tests.support.battle_factory import build_battle

PIKEMAN_STATS = {"stats": "Heavy Footman", "damage": "pike 1d8"}
FOOTMAN_STATS = {"stats": "Heavy Footman"}
ARCHER_STATS = {"stats": "Archer"}
HORSEMAN_STATS = {"stats": "Heavy Horseman"}


def build_field_battle(layout, *units, goal=None, by=None, **rules):
    """Build a battle as `build_battle` does, on a battlefield with `layout`, or with no battlefield if that is None."""
    battle = build_battle(**rules)
    placement.set_field(battle, layout, goal, by)
    for unit in units:
        add_unit(battle, *unit)
    return battle


def add_unit(battle, name, side, count, options=()):
    unit_input = {"name": name, "side": side, "count": count, **dict(options)}
    return roster.add(battle, {key: str(value) for key, value in unit_input.items()})


def build_random_field_battle(seed):
    """Build a battle with a random battlefield or none, and units of every movement type, some behind screens."""
    random = Random(seed)
    layout = random.choice([None, random.choice(list(LAYOUT_PRESETS)), *[_generate_layout(random)] * 3])
    battle = build_field_battle(
        layout, seed=seed, method=random.choice(list(METHOD_DESCRIPTIONS)), fog=random.choice(["stats", "numbers"])
    )
    places = [name for name in battle.field.places if battle.field.can_enter(name, flying=False)] if layout else [""]
    if layout and random.random() < 0.4:
        placement.set_field(battle, None, random.choice(places), random.randint(2, 9))
    sides = "ABC"[: random.choice([2, 2, 3])]
    for index in range(random.randint(4, 9)):
        count, options = _generate_unit(random)
        add_unit(battle, f"U{index}", sides[index % len(sides)], count, options | {"place": random.choice(places[:4])})
    for unit in battle.units:
        ally = random.choice([candidate for candidate in battle.units if candidate.side == unit.side])
        with suppress(UserError):
            if unit.is_hero:
                roster.set_hero_group(battle, unit, ally)
            elif random.random() < 0.5:
                placement.place_unit(battle, unit, None, ally)
    return battle


def _generate_layout(random):
    rows = [[f"P{row}x{column}" for column in range(random.randint(1, 4))] for row in range(random.randint(2, 4))]
    terrains = ["open"] * 4 + list(TERRAIN_DESCRIPTIONS)
    return " / ".join(
        ", ".join(f"{name} ({'open' if name == 'P0x0' else random.choice(terrains)})" for name in row) for row in rows
    )


def _generate_unit(random):
    count = random.choice([1, 1, 3, 10, 20, 60, 150])
    traits = [trait for trait in ("fast", "fast", "flying", "fixed", "needs-magic") if random.random() < 0.1]
    return count, {
        "ac": random.randint(2, 8),
        "hd": random.choice([1, 1, 4]),
        "hp": random.choice([5, 20, 60]),
        "morale": random.randint(6, 12),
        "damage": random.choice(["1d6", "1d6", "pike 1d8", "lance 1d6", "longbow 1d6"]),
        "missile": random.choice(["", "", "sling 1d4"]),
        "powers": random.choice(["", "", "", "", "fireball", "bless"]),
        "traits": ", ".join(traits + ["hero"] * (count == 1)),
        "front": random.choice([""] * 7 + [4]),
        "arrives": random.choice([""] * 7 + [2]),
        "owner": random.choice(["", "", "<@9>"]),
    }


def give_random_field_orders(battle, random, units=None):
    """Give `units`, or all visible units, random orders including moves and screens. Rejected orders are skipped."""
    visible_units = [unit for unit in battle.units if not unit.is_hidden]
    for unit in visible_units if units is None else units:
        arguments = random.choice(
            [
                {"action": random.choice(list(ACTION_DESCRIPTIONS)), "target": random.choice([None, *visible_units])},
                {"action": "charge", "target": random.choice(visible_units)},
                {"place": random.choice(list(battle.field.places))} if battle.field else {},
                {"behind": random.choice(["nobody", *visible_units])},
                {},
            ]
        )
        with suppress(UserError):
            if arguments and arguments.get("action") != "withdraw":
                give_order(battle, unit, **arguments)
