"""The effect of each power, compared with hand-computed values. The targets' saves are D12 W13 P14 B15 S16."""

import pytest

from rules.model.house_rules import METHOD_DESCRIPTIONS
from tests.support.battle_factory import (
    DUMMY_STATS,
    HIGH_HP_STATS,
    build_battle,
    list_unit_events,
    order_unit,
    run_scripted_round,
)

CASTER = DUMMY_STATS | {"hp": 30, "traits": "hero"}
UNDEAD = {"traits": "undead"}


def build_battle_with_power_order(
    power, target_count, target_stats=None, level="", caster_count=1, target_side="2", **house_rules
):
    """Return a battle in which A is ordered to use `power` on B."""
    caster = CASTER | {"powers": power, "level": level} | ({"traits": ""} if caster_count > 1 else {})
    battle = build_battle(
        ("A", "1", caster_count, caster),
        ("B", target_side, target_count, DUMMY_STATS | (target_stats or {})),
        **{"morale": "off"} | house_rules,
    )
    order_unit(battle, "A", power=power.partition(":")[0], target="B")
    return battle


def run_round_and_get_target(battle, **dice):
    """Run one round with the scripted `dice`, and return unit B."""
    run_scripted_round(battle, **dice)
    return battle.find_unit("B")


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(("level", "missile_count"), [("", 1), (5, 1), (6, 3), (10, 3), (11, 5)])
def test_magic_missile_count_scales_with_level(method, level, missile_count):
    assert (
        run_round_and_get_target(
            build_battle_with_power_order("magic missile", 9, level=level, method=method), damage=4
        ).count
        == 9 - missile_count
    )
    single_target = run_round_and_get_target(
        build_battle_with_power_order("magic missile", 1, {"hp": 99}, level, method=method), damage=4
    )
    assert single_target.hp_left == 99 - 4 * missile_count


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(("hd", "expected_count"), [("1/2", 9), ("1+1", 9), ("2", 4), ("3+1", 3), ("4", 2), ("4+1", 1)])
def test_sleep_affects_9_hit_dice_with_no_save(method, hd, expected_count):
    assert run_round_and_get_target(
        build_battle_with_power_order("sleep", 20, {"hd": hd}, method=method), power=9, save=20
    ).incapacitated_counts == {"asleep": expected_count}


@pytest.mark.parametrize("power", ["hold person", "hold monster"])
def test_a_hold_catches_1d4_and_a_lone_target_saves_at_minus_2(power):
    person = {"damage": "sword 1d8"}
    assert run_round_and_get_target(
        build_battle_with_power_order(power, 9, person), power=3, save=15
    ).incapacitated_counts == {"held": 2}
    assert [
        run_round_and_get_target(build_battle_with_power_order(power, 1, person), power=3, save=d20).count
        for d20 in (17, 18)
    ] == [0, 1]


@pytest.mark.parametrize("method", ["attack-roll", "multiply", "margin"])
@pytest.mark.parametrize(
    ("power", "level", "dice", "expected_histogram"),
    [
        ("fireball", "", "5d6", ((9, 13), (20, 7), (30, 30))),
        ("fireball", 9, "9d6", ((9, 13), (20, 7), (30, 30))),
        ("lightning bolt", 7, "7d6", ((9, 7), (20, 3), (30, 40))),
    ],
)
def test_fireball_and_lightning_deal_half_to_the_third_that_save(method, power, level, dice, expected_histogram):
    battle = build_battle_with_power_order(power, 50, {"hp": 30}, level, method=method)
    (event,) = list_unit_events(run_scripted_round(battle, damage=21, save=15), "A", "area")
    assert (event.dice, battle.find_unit("B").hp_histogram) == (dice, expected_histogram)


@pytest.mark.parametrize(
    ("power", "hd", "save", "slain", "expected_conditions"),
    [
        ("cloudkill", "4+1", 11, 8, {}),  # of 12
        ("cloudkill", "1", 12, 4, {}),
        ("death spell", "1", 11, 12, {}),  # of 18
        ("death spell", "7", 11, 2, {}),
        ("wand of fear", "20", 12, 0, {"terrified": 10}),  # of 15
        ("wand of fear", "1", 13, 0, {"terrified": 5}),
    ],
)
def test_powers_kill_or_incapacitate_figures_that_fail_to_save(power, hd, save, slain, expected_conditions):
    target = run_round_and_get_target(build_battle_with_power_order(power, 50, {"hd": hd}), power=18, save=save)
    assert (target.slain_count, target.incapacitated_counts) == (slain, expected_conditions)


def test_every_blow_rolls_a_save_per_figure_against_a_condition():
    target = run_round_and_get_target(
        build_battle_with_power_order("wand of fear", 150_000, caster_count=10_000, method="every-blow")
    )
    assert target.incapacitated_counts["terrified"] == pytest.approx(90_000, rel=0.01)


@pytest.mark.parametrize(
    ("hd", "level", "roll", "result"),
    [
        ("1", 1, 7, "turned"),
        ("1", 1, 6, "fails"),
        ("2", 1, 9, "turned"),
        ("2", 1, 8, "fails"),
        ("2*", 1, 11, "turned"),
        ("2*", 1, 10, "fails"),
        ("1", 2, None, "turned"),
        ("1", 3, None, "turned"),
        ("1", 4, None, "dispelled"),
        ("3*", 4, 7, "turned"),
        ("3*", 7, None, "dispelled"),
        ("6**", 5, 10, "fails"),
        ("9**", 6, 11, "turned"),
        ("7**", 11, None, "dispelled"),
    ],
)
def test_turn_undead_result_depends_on_hit_dice_level_and_roll(hd, level, roll, result):
    """A success affects the scripted 6 hit dice, and at least one figure."""
    target = run_round_and_get_target(
        build_battle_with_power_order("turn undead", 20, UNDEAD | {"hd": hd}, level), power=[roll, 6] if roll else [6]
    )
    figure_count = max(1, 6 // int(hd[0]))
    expected = {"fails": (0, {}), "turned": (0, {"turned": figure_count}), "dispelled": (figure_count, {})}
    assert (target.slain_count, target.incapacitated_counts) == expected[result]


def test_turning_works_on_undead_that_need_magic():
    assert run_round_and_get_target(
        build_battle_with_power_order("turn undead", 1, {"traits": "undead, needs-magic"}, 2)
    ).incapacitated_counts == {"turned": 1}


def cast_on_group_with_hero(power, hero_stats, level=""):
    """Use `power` on the undead group B and its joined hero. Return the group's count and the hero's hit points."""
    battle = build_battle(
        ("A", "1", 1, CASTER | {"powers": power, "level": level}),
        ("B", "2", 2, DUMMY_STATS | UNDEAD),
        ("Lord", "2", 1, DUMMY_STATS | {"hp": 40, "joined": "B"} | hero_stats),
    )
    order_unit(battle, "A", power=power, target="B")
    run_scripted_round(battle, power=12, damage=4, save=1)
    return battle.find_unit("B").count, battle.find_unit("Lord").hp_left


def test_a_hero_is_caught_with_the_whole_group_unless_immune():
    assert cast_on_group_with_hero("fireball", {"traits": "hero"}) == (0, 36)
    assert cast_on_group_with_hero("fireball", {"traits": "hero, immune fire"}) == (0, 40)
    assert cast_on_group_with_hero("magic missile", {"traits": "hero"}, 6) == (0, 40)


def test_a_vampire_is_not_destroyed_by_what_dispels_its_skeletons():
    assert cast_on_group_with_hero("turn undead", {"traits": "hero, undead", "hd": "8**"}, 7) == (0, 40)


def test_each_figure_of_a_group_uses_the_power_on_one_roll():
    catapult = "catapult: 3d6 catches 5 no save"
    assert run_round_and_get_target(
        build_battle_with_power_order(catapult, 50, {"hp": 30}, caster_count=3), damage=10
    ).hp_histogram == ((20, 15), (30, 35))
    assert (
        run_round_and_get_target(
            build_battle_with_power_order(catapult, 1, {"hp": 99}, caster_count=3), damage=10
        ).hp_left
        == 69
    )
    assert run_round_and_get_target(
        build_battle_with_power_order("sleep", 50, caster_count=3), power=7
    ).incapacitated_counts == {"asleep": 21}


def test_caught_option_overrides_the_affected_count():
    battle = build_battle_with_power_order("fireball", 50)
    order_unit(battle, "A", caught=33)
    assert run_round_and_get_target(battle, damage=20).count == 17


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(("power", "side", "sign"), [("bless", "1", 1), ("blight", "2", -1)])
@pytest.mark.parametrize(("count", "combat_bonus"), [(40, 1), (41, 0)])
def test_bless_and_blight_modify_attack_and_damage_for_at_most_40_figures(
    method, power, side, sign, count, combat_bonus
):
    battle = build_battle_with_power_order(power, count, target_side=side, method=method)
    for _ in range(3):
        (modifier,) = run_round_and_get_target(battle, save=15).modifiers
        assert (modifier.attack, modifier.damage, modifier.morale) == (sign * combat_bonus, sign * combat_bonus, sign)


def test_successful_save_negates_blight():
    assert not run_round_and_get_target(build_battle_with_power_order("blight", 9), save=16).modifiers


@pytest.mark.parametrize(("in_melee", "expected"), [(False, [(0, 18), (1, 24)]), (True, [(0, 18), (0, 18)])])
def test_bless_applies_from_the_next_round_and_only_to_morale_in_melee(in_melee, expected):
    battle = build_battle(
        ("A", "1", 1, CASTER | {"powers": "bless", "owner": "<@1>"}),
        ("B", "1", 9, HIGH_HP_STATS),
        ("X", "2", 9, HIGH_HP_STATS),
    )
    if in_melee:
        run_scripted_round(battle)
    order_unit(battle, "A", power="bless", target="B")
    attacks = [list_unit_events(run_scripted_round(battle, attack=10), "B", "attack")[0] for _ in range(2)]
    assert [(attack.margin, attack.damage) for attack in attacks] == expected


@pytest.mark.parametrize(("power", "dice"), [("cure light wounds", "1d6+1"), ("cure serious wounds", "2d6+2")])
@pytest.mark.parametrize(("amount", "expected_histogram"), [(4, ((5, 1), (6, 1), (9, 1))), (8, ((5, 1), (9, 2)))])
def test_cure_heals_the_most_wounded_figure(power, dice, amount, expected_histogram):
    battle = build_battle_with_power_order(power, 3, {"hp": 9, "wounds": "1 at 2, 1 at 5"}, target_side="1")
    (event,) = list_unit_events(run_scripted_round(battle, damage=amount), "A", "enchantment")
    assert (event.dice, battle.find_unit("B").hp_histogram) == (dice, expected_histogram)


def test_cure_resolves_before_the_attacks_of_its_step():
    battle = build_battle(
        ("X", "2", 1, HIGH_HP_STATS | {"damage": "5"}),
        ("B", "1", 1, DUMMY_STATS | {"hp": 20, "hp_left": 3}),
        ("A", "1", 1, CASTER | {"powers": "cure light wounds"}),
        morale="off",
    )
    order_unit(battle, "A", power="cure light wounds", target="B")
    assert run_round_and_get_target(battle, attack=15, damage=6).hp_left == 4


@pytest.mark.parametrize(("count", "traits"), [(1, "hero"), (1, ""), (2, "")])
def test_cure_light_wounds_frees_a_paralysed_figure(count, traits):
    battle = build_battle(
        ("A", "1", 1, CASTER | {"powers": "cure light wounds"}),
        ("B", "1", count, DUMMY_STATS | {"traits": traits, "wounds": f"{count} at 3"}),
        ("X", "2", 2, HIGH_HP_STATS | {"damage": "tentacle + paralysis"}),
        morale="off",
    )
    order_unit(battle, "X", target="B")
    assert run_round_and_get_target(battle, attack=15, save=1).incapacitated_counts == {"paralysed": count}
    order_unit(battle, "A", power="cure light wounds", target="B")
    freed = run_round_and_get_target(battle, attack=1)
    assert (freed.hp_histogram, freed.status, freed.condition, freed.slain_count) == (((3, 1),), "fighting", None, 0)


@pytest.mark.parametrize(
    ("power", "weapon", "d20", "expected_kind", "expected_uses_left"),
    [
        ("sleep", "pike 1", 15, "idle", 0),
        ("sleep", "pike 1", 1, "area", 0),
        ("sleep", "sword 1", 15, "area", 0),
        ("turn undead", "pike 1", 15, "area", None),
    ],
)
def test_a_lone_caster_who_is_hurt_by_a_first_strike_loses_the_spell(
    power, weapon, d20, expected_kind, expected_uses_left
):
    battle = build_battle_with_power_order(
        power, 1, {"damage": weapon, "attack": 0} | (UNDEAD if expected_uses_left is None else {})
    )
    (event,) = list_unit_events(run_scripted_round(battle, attack=d20), "A", "idle", "area")
    caster = battle.find_unit("A")
    assert (event.kind, caster.get_remaining_uses(caster.stats.powers[0])) == (expected_kind, expected_uses_left)


def test_powers_resolve_simultaneously_with_attacks_so_sleep_targets_still_attack():
    battle = build_battle_with_power_order("sleep", 2, {"damage": "3", "attack": 0})
    assert (run_round_and_get_target(battle, attack=15).count, battle.find_unit("A").hp_left) == (0, 24)


@pytest.mark.parametrize(
    ("creature", "approach", "expected_kinds", "expected_conditions"),
    [
        ("Basilisk", 0, ["attack", "area"], {"petrified": 9}),
        ("Basilisk", 1, [], {}),
        ("Harpy", 0, ["attack", "area"], {"charmed": 9}),
        ("Gorgon", 0, ["area"], {"petrified": 9}),
    ],
)
def test_gaze_and_song_accompany_attacks_and_breath_replaces_them(
    creature, approach, expected_kinds, expected_conditions
):
    battle = build_battle(
        ("A", "1", 1, {"stats": creature}), ("B", "2", 50, DUMMY_STATS | {"ac": "[30]"}), approach=approach
    )
    events = list_unit_events(run_scripted_round(battle, attack=2, save=1), "A", "attack", "area")
    assert ([event.kind for event in events], battle.find_unit("B").incapacitated_counts) == (
        expected_kinds,
        expected_conditions,
    )
