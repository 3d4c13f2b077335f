"""Whole battles between the bestiary's creatures."""

import pytest

from rules import roster
from rules.armies.bestiary import list_creature_names
from rules.model.house_rules import METHOD_DESCRIPTIONS
from rules.odds.forecast import forecast
from tests.support.battle_factory import build_battle, run_scripted_round

# The first side's win percentage in osrlib 4.3.0, an independent B/X engine: 4,000 battles each, with average hit
# points, simultaneous rounds, evenly distributed attacks and no morale.
OSRLIB_WIN_RATES = [
    ("Veteran", 20, "Bandit", 30, 59),
    ("Ghoul", 16, "Hobgoblin", 40, 64),
    ("Giant Scorpion", 3, "Ogre", 6, 71),
    ("Carcass Crawler", 4, "Orc", 24, 56),
    ("Cockatrice", 4, "Gnoll", 10, 40),
    ("Thoul", 6, "Bugbear", 12, 72),
    ("Wyvern", 2, "Ogre", 6, 57),
    ("Gelatinous Cube", 4, "Gnoll", 8, 38),
    ("Giant Scorpion", 2, "Skeleton", 16, 24),
    ("Ghoul", 7, "Bugbear", 10, 97),
    ("Carcass Crawler", 3, "Bugbear", 12, 50),
    ("Purple Worm", 1, "Hill Giant", 2, 77),
    ("Thoul", 5, "Gnoll", 14, 21),
    ("Cockatrice", 3, "Owl Bear", 2, 95),
]


def build_every_blow_battle(first, count, second, other_count):
    return build_battle(
        (first, "1", count), (second, "2", other_count), method="every-blow", morale="off", spears_first=False
    )


@pytest.mark.parametrize("row", OSRLIB_WIN_RATES, ids=lambda row: f"{row[0]} v {row[2]}")
def test_every_blow_is_within_four_points_of_an_independent_engine(row):
    assert forecast(build_every_blow_battle(*row[:4]), 1_200, seed=1).wins["1"] * 100 == pytest.approx(row[4], abs=4)


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
def test_every_creature_harms_footmen_or_is_added_with_a_warning(method):
    harmless, warned = set(), set()
    for name in list_creature_names():
        battle = build_battle(("Heavy Footmen", "2", 20, {"damage": "none"}), method=method, morale="off")
        diagnostics = roster.add(battle, {"name": name, "side": "1", "count": "20"}).diagnostics
        for _ in range(3):
            run_scripted_round(battle, attack=19, save=2)
        harmless |= {name} if battle.units[0].hp_left == 80 else set()
        warned |= {name} if any(diagnostic.text.startswith("damage: ") for diagnostic in diagnostics) else set()
    assert (
        harmless == warned == {"Draft Horse", "Gate", "Green Slime", "Normal Bat", "Rust Monster", "Shrieker", "Sprite"}
    )


def forecast_without_and_with_lord(method, trial_count):
    lord = {"ac": "-1", "hd": "9", "hp": 50, "damage": "sword 1d8", "traits": "hero", "joined": "Heavy Footmen"}
    footmen, orcs = ("Heavy Footmen", "1", 100), ("Orcs", "2", 100)
    return [
        forecast(build_battle(*units, method=method), trial_count, seed=1)
        for units in ((footmen, orcs), (footmen, ("Lord", "1", 1, lord), orcs))
    ]


@pytest.mark.parametrize(("method", "down_probability"), [("attack-roll", 0.05), ("multiply", 0), ("every-blow", 0)])
def test_a_lord_raises_his_sides_chance_and_goes_down_only_when_it_loses(method, down_probability):
    without_lord, with_lord = forecast_without_and_with_lord(method, 600)
    assert with_lord.wins["1"] > without_lord.wins["1"] + 0.15 and with_lord.heroes["Lord"] == pytest.approx(
        down_probability, abs=0.03
    )
    assert with_lord.heroes["Lord"] == pytest.approx(1 - with_lord.wins["1"], abs=0.005)
