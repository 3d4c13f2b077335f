"""Each resolution method, against values calculated by hand from the manual."""

import pytest

from rules.combat.clash import resolve_clash
from rules.combat.methods.margin import compute_size_modifier
from rules.combat.round import fight_round
from rules.dice.hit_fractions import get_successes_by_roll
from rules.dice.rollers import ManualRolls
from rules.errors import UserError
from rules.model.house_rules import HouseRules
from tests.support.battle_factory import DUMMY_STATS, build_battle, order_unit, set_manual_d20s


def run_attack(count, d20, attacker=None, target=None, defender_count=1000, damage_roll=None, **rules):
    """Resolve one attack by A on B. Return its event and unit B."""
    battle = build_battle(
        ("A", "1", count, {"ac": "[10]", "hp": 4, "attack": 0, "damage": "1d8"} | (attacker or {})),
        ("B", "2", defender_count, DUMMY_STATS | (target or {})),
        **{"morale": "off"} | rules,
    )
    battle.units[0].manual_rolls = ManualRolls(d20, damage_roll)
    return next(event for event in fight_round(battle) if event.kind == "attack"), battle.units[1]


@pytest.mark.parametrize(
    ("margin", "expected_of_20", "expected_of_16"),
    [(-10, 0, 0), (-9, 7, 5), (-1, 7, 5), (0, 14, 10), (9, 14, 10), (10, 20, 16)],
)
def test_hits_are_counted_in_thirds_by_margin(margin, expected_of_20, expected_of_16):
    assert (get_successes_by_roll(20, 10 - margin)[10], get_successes_by_roll(16, 10 - margin)[10]) == (
        expected_of_20,
        expected_of_16,
    )


def test_one_or_two_attacks_are_an_ordinary_roll():
    assert (
        get_successes_by_roll(2, 11)[10:12] == (0, 2)
        and get_successes_by_roll(1, 30)[19:] == (0, 1)
        and get_successes_by_roll(2, -5)[1:3] == (0, 2)
    )


def test_a_natural_20_scores_a_third_and_at_least_two():
    assert (get_successes_by_roll(3, 40)[20], get_successes_by_roll(30, 40)[20], get_successes_by_roll(30, 40)[19]) == (
        2,
        10,
        0,
    )


@pytest.mark.parametrize(("damage_mode", "expected_damage"), [("average", 56), ("exact", 63), ("hits", 67)])
def test_damage_of_14_hits_in_each_damage_mode(damage_mode, expected_damage):
    assert run_attack(20, 10, target={"hp": 19, "hd": "4+1"}, damage=damage_mode)[0].damage == expected_damage


def test_rolled_damage_rolls_one_die_per_hit():
    totals = [run_attack(20, 10, damage="rolled", seed=seed)[0].damage for seed in range(200)]
    assert len(set(totals)) > 20 and sum(totals) / 200 == pytest.approx(63, abs=2)
    assert run_attack(20, 10, damage="rolled", damage_roll=70)[0].damage == 70
    assert run_attack(999_999, 20, {"damage": "1d4-2"}, damage="rolled")[0].damage == pytest.approx(1.25e6, rel=0.005)


def test_a_total_is_rounded_once_and_is_at_least_1():
    assert run_attack(1, 10, {"damage": "1d4/1d4/1d6"})[0].damage == 4  # two of three hits on 7
    assert run_attack(1, None, {"damage": "1d2"}, {"ac": "[30]"}, method="multiply")[0].damage == 1


@pytest.mark.parametrize(("ac", "expected_damage"), [(15, 24), (30, 4), (0, 76)])
def test_multiply_clamps_hit_chances_to_1_through_19(ac, expected_damage):
    assert run_attack(20, None, target={"ac": f"[{ac}]"}, method="multiply")[0].damage == expected_damage


def test_swing_scales_damage_by_half_a_d4():
    damages = {
        run_attack(20, None, target={"ac": "15"}, method="multiply", swing=True, seed=seed)[0].damage
        for seed in range(40)
    }
    assert damages == {12, 24, 36, 48}


@pytest.mark.parametrize(
    ("target", "rules", "expected_histogram"),
    [
        ({"hp": 6}, {}, ((6, 7),)),
        ({"hp": 6}, {"excess": "kept"}, ((4, 1), (6, 6))),
        ({"hp": 18, "hd": "4"}, {}, ((16, 1), (18, 8))),
        ({"hp": 18, "hd": "3+4"}, {}, ((18, 9),)),
        ({"hp": 36, "hd": "1"}, {}, ((16, 1), (36, 9))),
    ],
)
def test_excess_damage_carries_over_by_hit_dice_and_house_rule(target, rules, expected_histogram):
    assert run_attack(1, 15, {"damage": "20"}, target, defender_count=10, **rules)[1].hp_histogram == expected_histogram


@pytest.mark.parametrize(
    ("attacker_count", "defender_count", "expected_default", "expected_lowest_terms"),
    [
        (10, 1, 10, 10),
        (1, 10, -10, -10),
        (1, 1, 0, 0),
        (7, 5, 2, 2),
        (5, 7, -2, -2),
        (50, 20, 6, 3),
        (110, 100, 1, 1),
        (12, 8, 3, 1),
        (20, 2, 9, 9),
        (20, 19, 1, 1),
    ],
)
def test_size_modifier_follows_engaged_counts(attacker_count, defender_count, expected_default, expected_lowest_terms):
    assert compute_size_modifier(HouseRules(), attacker_count, defender_count) == expected_default
    assert compute_size_modifier(HouseRules(lowest_terms=True), attacker_count, defender_count) == expected_lowest_terms


def test_margin_engages_ten_to_one_at_most_and_fronts_cap_it():
    assert run_attack(1, 20, method="margin")[0].engaged_counts == (1, 10)
    assert run_attack(500, 20, defender_count=3, method="margin")[0].engaged_counts == (30, 3)
    assert run_attack(1, 20, {"traits": "hero"}, method="margin")[0].engaged_counts == (1, 6)
    assert run_attack(50, 20, target={"front": 4}, method="margin")[0].engaged_counts == (4, 4)


def test_a_natural_20_has_a_margin_of_at_least_0():
    event, target = run_attack(1, 20, target={"ac": "[25]"}, damage_roll=3, method="margin")
    assert event.margin == 0 and target.hp_histogram == ((1, 10), (4, 990))


def test_lone_attacker_can_limit_its_target_count():
    battle = build_battle(("Ogre", "1", 1), ("Orcs", "2", 30), method="margin")
    order_unit(battle, "Ogre", targets=3)
    assert fight_round(battle)[0].size_modifier == -3


def test_critical_doubles_damage_and_fumble_forces_morale_check():
    assert run_attack(20, 20, criticals=True)[0].damage == 120
    battle = build_battle(("Veterans", "1", 20), ("B", "2", 20, DUMMY_STATS), criticals=True)
    set_manual_d20s(battle, Veterans=1)
    attack, check = (event for event in fight_round(battle) if event.kind in ("attack", "morale"))
    assert attack.damage == 0 and check.unit.name == "Veterans"


@pytest.mark.parametrize(
    ("weapon", "ac", "expected_modifier"),
    [
        ("sword", 12, 1),
        ("sword", 13, 0),
        ("spear", 15, 1),
        ("longbow", 13, 1),
        ("mace", 16, 1),
        ("mace", 15, 0),
        ("bite", 12, 0),
    ],
)
def test_weapon_versus_armour_modifier(weapon, ac, expected_modifier):
    event, _ = run_attack(20, 10, {"damage": f"{weapon} 1d6"}, {"ac": f"[{ac}]"}, weapon_vs_armour=True)
    assert event.margin == 10 - ac + expected_modifier


def run_clash(count, other_count, d20_rolls, hp=10, spare=False, **target_options):
    """Resolve a clash between A and B, and return both hit point histograms."""
    fighter = {"ac": "[10]", "hp": hp, "attack": 0, "damage": "6"}
    battle = build_battle(("A", "1", count, fighter), ("B", "2", other_count, fighter | target_options))
    set_manual_d20s(battle, A=d20_rolls[0], B=d20_rolls[1])
    resolve_clash(battle, *battle.units, spare=spare)
    return [unit.hp_histogram for unit in battle.units]


def test_clash_outcomes_and_validation_errors():
    assert run_clash(1, 1, (12, 12)) == [(), ()]
    assert run_clash(1, 1, (20, 18)) == [((1, 1),), ()]  # -4 beats -6, and keeps at least 1
    assert run_clash(7, 7, (20, 8)) == [((10, 5),), ()]  # 6 of 10 hp, so 4.2 of 7 figures
    assert run_clash(1, 50, (1, 20), hp=40, spare=True) == [((14, 1),), ()]
    assert run_clash(1, 50, (1, 20), spare=True) == [((1, 1),), ()]
    with pytest.raises(UserError, match="ten to one"):
        run_clash(1, 11, (10, 10))
    with pytest.raises(UserError, match="cannot harm"):
        run_clash(1, 1, (10, 10), traits="needs-magic")


def test_groups_lose_figures_in_a_clash_only_for_damage_taken():
    assert run_clash(20, 20, (3, 4)) == [((10, 20),), ((10, 20),)]  # a tie, with no damage
    assert run_clash(20, 20, (8, 8)) == [((10, 12),), ((10, 12),)]  # a tie, at 4 damage each
    assert run_clash(20, 20, (5, 4)) == [((10, 20),), ()]  # 1 damage against none
    assert run_clash(20, 20, (9, 7)) == [((10, 14),), ()]  # 5 against 3
    assert run_clash(1, 1, (9, 7)) == [((2, 1),), ()]  # a lone winner also loses the loser's remaining 5 hp


def test_clash_ignores_riders_and_applies_defences():
    assert run_clash(1, 1, (14, 7), damage="bite 6 + poison") == [((7, 1),), ()]
    assert run_clash(1, 1, (14, 10), traits="half-damage") == [(), ((1, 1),)]  # 10 halved, against 6
    with pytest.raises(UserError, match="ignores paralysis"):
        run_clash(1, 1, (10, 10), damage="tentacle + paralysis")


def test_clash_with_out_of_reach_unit_uses_missiles_or_is_rejected():
    unreachable_unit = ("Veterans", "1", 5, {"traits": "out-of-reach"})
    battle = build_battle(unreachable_unit, ("Ogres", "2", 5))
    with pytest.raises(UserError, match="Ogres cannot reach Veterans"):
        resolve_clash(battle, *battle.units)
    battle = build_battle(unreachable_unit, ("Ogres", "2", 5, {"missile": "rock 2d6"}))
    # The club's is 5
    assert [clash_roll.average_damage for clash_roll in resolve_clash(battle, *battle.units)[0].rolls] == [4, 6]


def test_unused_manual_rolls_expire_at_end_of_round():
    battle = build_battle(("Ogre", "1", 1), ("B", "2", 1, DUMMY_STATS | {"hp": 99}), method="margin")
    battle.units[0].manual_rolls = ManualRolls(1, 10, (7,), 20)
    assert (
        fight_round(battle)[-1].unused_rolls == ManualRolls(None, 10, (7,), 20) and battle.units[0].manual_rolls is None
    )
