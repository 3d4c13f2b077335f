from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.armies import bestiary
from rules.dice.bulk_sampling import compute_distribution
from rules.dice.notation import HitDamage, convert_range_to_dice, list_damage_outcomes, parse_dice
from rules.errors import UserError
from rules.model import hit_dice, hp_histogram
from rules.parsing.values import parse_hit_dice


@pytest.mark.parametrize(
    ("text", "normalized", "average"),
    [
        ("1d8", "1d8", 4),
        (" D6 ", "1d6", 3),
        ("6d8", "6d8", 24),
        ("1d4 – 3", "1d4-3", 1),
        ("3d10 + 1d10", "3d10+1d10", 20),
        ("1d6 × 10", "1d6×10", 30),
        ("d%", "1d100", 50),
        ("1d3", "1d3", 2),
        ("6", "6", 6),
    ],
)
def test_dice_notation_is_parsed_and_normalized(text, normalized, average):
    assert (str(parse_dice(text)), parse_dice(text).average) == (normalized, average)


@pytest.mark.parametrize("text", ["", "d", "1d", "1d0", "0d6", "1d6 2", "1d6+", "1d6++1", "60d6+60d6", "1d1001", "two"])
def test_invalid_dice_notation_is_rejected(text):
    with pytest.raises(UserError):
        parse_dice(text)


@pytest.mark.parametrize(
    ("low", "high", "dice"),
    [
        (1, 6, "1d6"),
        (2, 8, "2d4"),
        (2, 7, "1d6+1"),
        (3, 18, "3d6"),
        (3, 12, "3d4"),
        (5, 8, "1d4+4"),
        (4, 14, "2d6+2"),
        (2, 5, "1d4+1"),
        (1, 2, "1d2"),
    ],
)
def test_a_range_converts_to_standard_dice(low, high, dice):
    assert str(convert_range_to_dice(low, high)) == dice


@given(st.integers(0, 200), st.integers(1, 200))
def test_dice_for_a_range_have_its_minimum_and_maximum(low, width):
    dice = convert_range_to_dice(low, low + width)
    assert (dice.minimum, dice.maximum) == (low, low + width)


def test_dice_distribution_matches_enumeration():
    expected_counts = Counter((a + b - c + 1) * 10 for a, b, c in product(range(1, 7), range(1, 7), range(1, 5)))
    totals, probabilities = compute_distribution(parse_dice("2d6-1d4+1x10"))
    assert dict(zip(totals, probabilities, strict=True)) == pytest.approx(
        {total: count / 144 for total, count in expected_counts.items()}
    )


@pytest.mark.parametrize(
    ("hd", "hp", "bonus", "death", "xp"),
    [
        ("1/2", 2, 0, 14, 5),
        ("1-1", 3, 0, 14, 5),
        ("1+1*", 5, 1, 12, 19),
        ("4+1", 19, 4, 10, 125),
        ("6+3*", 30, 6, 10, 650),
        ("7", 31, 6, 8, 450),
        ("9", 40, 7, 8, 900),
        ("10**", 45, 8, 6, 2300),
        ("11+2", 51, 9, 6, 1100),
        ("20", 90, 13, 2, 2000),
        ("30*", 135, 14, 2, 9000),
    ],
)
def test_stats_are_derived_from_hit_dice(hd, hp, bonus, death, xp):
    dice = parse_hit_dice(hd)
    assert (
        hit_dice.get_average_hp(dice),
        hit_dice.get_attack_bonus(dice),
        hit_dice.get_saving_throws(dice).death,
        hit_dice.get_xp_value(dice),
    ) == (
        hp,
        bonus,
        death,
        xp,
    )


def test_hit_dice_from_hit_points():
    assert [hit_dice.estimate_hit_dice(hp).whole for hp in (1, 6, 7, 19, 36, 45)] == [1, 1, 2, 4, 8, 10]


HP_LISTS = st.lists(st.integers(1, 12), min_size=1, max_size=15).map(sorted)


def build_expected_histogram(hp_values):
    return tuple(sorted(Counter(hp for hp in hp_values if hp > 0).items()))


@given(HP_LISTS, st.integers(0, 100))
def test_pooled_damage_matches_a_list_of_figures(hp_values, damage):
    survivors, remaining_damage = list(hp_values), damage
    while survivors and survivors[0] <= remaining_damage:
        remaining_damage -= survivors.pop(0)
    assert hp_histogram.apply_pooled_damage(build_expected_histogram(hp_values), damage) == (
        build_expected_histogram(survivors),
        remaining_damage,
    )


@given(HP_LISTS, st.integers(0, 20), st.integers(0, 12))
def test_per_figure_damage_matches_a_list_of_figures(hp_values, count, damage):
    expected = [hp - damage for hp in hp_values[:count]] + hp_values[count:]
    assert hp_histogram.apply_per_figure_damage(
        build_expected_histogram(hp_values), (count, damage)
    ) == build_expected_histogram(expected)


@given(HP_LISTS, st.integers(0, 100))
def test_pooled_healing_matches_a_list_of_figures(hp_values, amount):
    expected, remaining_healing = [], amount
    for hp in hp_values:
        expected.append(min(12, hp + remaining_healing))
        remaining_healing -= expected[-1] - hp
    assert hp_histogram.apply_pooled_healing(
        build_expected_histogram(hp_values), amount, 12
    ) == build_expected_histogram(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Veterans", "Veteran"),
        ("WOLVES", "Normal Wolf"),
        ("heavy footmen", "Heavy Footman"),
        ("Dwarves", "Dwarf"),
        ("Harpies", "Harpy"),
        ("Zombies", "Zombie"),
        ("Lizardmen", "Lizard Man"),
        ("Cyclopes", "Cyclops"),
        ("doppelgangers", "Doppelgänger"),
        ("Ant, Driver", "Driver Ant"),
        ("Hell Hounds (5 HD)", "Hellhound (5 HD)"),
        ("Cavemen", "Neanderthal (Caveman)"),
        ("Orcs 2", "Orc"),
        ("Light Cavalry", "Light Horseman"),
    ],
)
def test_bestiary_lookup_accepts_plurals_and_aliases(text, expected):
    assert bestiary.find_creature(text).name == expected


def test_bestiary_lookup_does_not_match_prefixes():
    assert bestiary.find_creature("Basil") is None and bestiary.resolve_creature("Basil").name == "Basilisk"
    with pytest.raises(UserError, match="Red Dragon"):
        bestiary.resolve_creature("dragon")


def test_every_creature_loads_under_its_own_name():
    assert [
        bestiary.find_creature(name).name for name in bestiary.list_creature_names()
    ] == bestiary.list_creature_names()
    assert len(bestiary.list_creature_names()) == 251


def test_creatures_have_their_weapons_breath_and_immunities():
    def get_stats(name):
        return bestiary.resolve_creature(name).stats

    (breath,) = get_stats("Red Dragon").powers
    assert get_stats("Red Dragon").damage_text == "claw 1d8/claw 1d8/bite 4d8"
    assert (breath.dice, breath.damage_types, breath.save, breath.uses) == (
        None,
        {"fire", "magic", "breath"},
        "breath",
        3,
    )
    assert (get_stats("Archer").melee, str(get_stats("Archer").missile), get_stats("Archer").hp) == (
        None,
        "shortbow 1d6",
        4,
    )
    assert (get_stats("Peasant").hp, get_stats("Peasant").attack, get_stats("Peasant").saves.death) == (2, -1, 14)
    assert "long" in get_stats("Wolf Rider").melee.kinds and "lance" in get_stats("Heavy Horseman").lance.kinds
    assert get_stats("Gargoyle").traits == ("flying", "immune charm sleep", "needs-magic")


@pytest.mark.parametrize(
    ("hit", "expected"),
    [
        (HitDamage(parse_dice("1d4")), [1, 2, 3, 4]),
        (HitDamage(parse_dice("1d4-2")), [1, 1, 1, 2]),
        (HitDamage(parse_dice("2d2x10")), [20, 30, 30, 40]),
        (HitDamage(parse_dice("1d3-1d2+2"), half_multiples=4), [2, 4, 4, 6, 6, 8]),
        (HitDamage(parse_dice("1d6"), half_multiples=1, extra_damage=4), [5, 5, 5, 6, 6, 7]),
        (HitDamage(parse_dice("7")), [7]),
        (HitDamage(None, extra_damage=3), [3]),
        (HitDamage(parse_dice("3d6")), []),
    ],
)
def test_damage_outcomes_are_enumerated_only_for_few_dice(hit, expected):
    assert sorted(list_damage_outcomes(hit)) == expected
