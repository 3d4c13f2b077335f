"""Generates varied two-sided battles from a seed, each sized to be about even under default orders."""

from random import Random

from rules.odds.forecast import forecast
from tests.support.battlefield_factory import build_field_battle

SIDES = ("North", "South")
# (stats, figures in a typical unit, other options)
FOOT = [
    ("Heavy Footman", 24, {}),
    ("Pikeman", 24, {}),
    ("Orc", 30, {}),
    ("Goblin", 40, {}),
    ("Hobgoblin", 24, {}),
    ("Gnoll", 14, {}),
    ("Veteran", 18, {}),
    ("Skeleton", 26, {}),
    ("Ogre", 5, {}),
    ("Troll", 2, {}),
]
SHOOTERS = [("Archer", 20, {}), ("Longbowman", 16, {}), ("Goblin", 30, {"missile": "shortbow 1d6"})]
HORSE = [("Heavy Horseman", 12, {}), ("Knight", 8, {}), ("Wolf Rider", 12, {})]
CASTERS = [("MU5", 1, {}), ("MU7", 1, {}), ("Cleric 6", 1, {})]
# (layout, goal, goal round, North's places, South's places)
FIELDS = [
    (None, None, None, [""], [""]),
    ("open", None, None, ["North Left", "North", "North Right"], ["South Left", "South", "South Right"]),
    ("siege", None, None, ["Woods", "Road", "Ridge"], ["West Wall", "Gate", "East Wall", "Courtyard"]),
    ("Camp, Heath / Forest, Meadow, Hill / Farm, Lane", None, None, ["Camp", "Heath"], ["Farm", "Lane"]),
    ("bridge", None, None, ["North Woods", "North Bank", "North Meadow"], ["South Meadow", "South Bank"]),
    (
        "Plain, Moor / North Wall, Gate (narrow 8), South Wall / Yard, Hall",
        "Hall",
        8,
        ["Plain", "Moor"],
        ["North Wall", "Gate", "South Wall", "Yard"],
    ),
]


def generate_battle(seed, north_scale=1.0, unit_count=None):
    """Return battle number `seed`, with North's groups multiplied by `north_scale` and South's divided by it."""
    random = Random(seed)
    layout, goal, goal_round, *places_by_side = FIELDS[seed % len(FIELDS)]
    units = []
    for side, places, scale in zip(SIDES, places_by_side, (north_scale, 1 / north_scale), strict=True):
        pools = [FOOT, FOOT, SHOOTERS, FOOT, HORSE, CASTERS]
        extra_count = unit_count - 1 if unit_count else random.randint(2, 5)
        for index, pool in enumerate([FOOT, *random.choices(pools, k=extra_count)]):
            stats, count, options = random.choice(pool)
            count = 1 if pool is CASTERS else max(1, round(count * scale * random.uniform(0.7, 1.4)))
            units.append((f"{side} {index}", side, count, options | {"stats": stats, "place": random.choice(places)}))
    return build_field_battle(layout, *units, goal=goal, by=goal_round, seed=seed)


def find_even_scale(seed, trial_count=120):
    """Return the `north_scale` at which battle number `seed` is closest to even, by bisection."""
    low, high = 0.4, 2.5
    for _ in range(7):
        scale = (low * high) ** 0.5
        wins = forecast(generate_battle(seed, scale), trial_count, seed=seed).wins
        low, high = (scale, high) if wins["North"] < wins["South"] else (low, scale)
    return (low * high) ** 0.5
