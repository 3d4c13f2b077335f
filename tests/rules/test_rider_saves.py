"""Riders under each method, compared with hand-computed values. The targets' saves are D12 and P14."""

import pytest

from rules.combat.round import fight_round
from rules.dice.rollers import ManualRolls
from rules.model.house_rules import METHOD_DESCRIPTIONS
from tests.support.battle_factory import DUMMY_STATS, build_battle, list_unit_events, run_scripted_round

GHOUL_ROUTINE = "claw 1d3 + paralysis/claw 1d3 + paralysis/bite 1d3 + paralysis"


def build_rider_battle(
    attacker_count, routine, defender_count=100, target_stats=None, attacker_overrides=None, **house_rules
):
    """Return a battle in which A attacks B with `routine`."""
    attacker_stats = {"ac": "[10]", "hp": 9, "attack": 0, "damage": routine} | (attacker_overrides or {})
    return build_battle(
        ("A", "1", attacker_count, attacker_stats),
        ("B", "2", defender_count, DUMMY_STATS | (target_stats or {})),
        morale="off",
        **house_rules,
    )


def run_attack_round(battle, **dice):
    """Run one round with the scripted `dice`. Return unit B and its save results."""
    (event,) = list_unit_events(run_scripted_round(battle, **dice), "A", "attack")
    return battle.find_unit("B"), event.losses[0].saves


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(
    ("rider", "score", "condition", "status", "expected_conditions"),
    [
        ("poison", 12, "poisoned", "destroyed", {}),
        ("sickness", 12, "sickened", "struck-down", {"sickened": 1}),
        ("paralysis", 14, "paralysed", "struck-down", {"paralysed": 1}),
        ("petrification", 14, "petrified", "struck-down", {"petrified": 1}),
    ],
)
def test_each_rider_has_its_save_and_its_condition(method, rider, score, condition, status, expected_conditions):
    target, _ = run_attack_round(build_rider_battle(1, f"touch + {rider}", 1, method=method), attack=15, save=score)
    assert target.hp_histogram == ((4, 1),)
    target, _ = run_attack_round(build_rider_battle(1, f"touch + {rider}", 1, method=method), attack=15, save=score - 1)
    assert (target.count, target.condition, target.status, target.incapacitated_counts) == (
        0,
        condition,
        status,
        expected_conditions,
    )


@pytest.mark.parametrize(("d20", "failed_count"), [(4, 10), (5, 7), (13, 7), (14, 4), (20, 4)])
def test_each_kill_consumes_a_hit_and_remaining_saves_resolve_by_thirds(d20, failed_count):
    """Ten ghouls score 20 hits for 40 damage, which kills 10 figures. A third of the other 10 hits is 3."""
    target, (save_result,) = run_attack_round(build_rider_battle(10, GHOUL_ROUTINE), attack=10, save=d20)
    assert (save_result.save_count, target.slain_count, target.incapacitated_counts, target.count) == (
        10,
        10,
        {"paralysed": failed_count},
        90 - failed_count,
    )


@pytest.mark.parametrize(
    ("routine", "attacker_count", "expected_save_count"),
    [
        ("claw 1/claw 1/sting 1 + poison", 7, 5),  # 14 hits, a third of them stings
        ("bite 1/sting 1 + poison", 3, 2),  # 4 hits
        ("bite 1/bite 1/bite 1/sting 1 + poison", 2, 2),  # 6 hits, and 1½ rounds up
        ("sting 99 + poison", 3, None),  # 2 hits, and each kills a figure
    ],
)
def test_only_hits_that_carry_the_rider_require_saves(routine, attacker_count, expected_save_count):
    _, saves = run_attack_round(build_rider_battle(attacker_count, routine, target_stats={"hp": 99}), attack=10, save=1)
    assert [save_result.save_count for save_result in saves] == ([expected_save_count] if expected_save_count else [])


def test_failed_saves_incapacitate_the_figures_with_most_hp():
    battle = build_rider_battle(6, "tentacle + paralysis", 10, {"wounds": "7 at 1"})
    target, _ = run_attack_round(battle, attack=10, save=1)
    assert (target.hp_histogram, target.incapacitated) == (((1, 6),), (("paralysed", ((1, 1), (4, 3))),))


def test_multiply_counts_its_hits_unrounded():
    """30 attacks × 11/20 is 16½ hits for 33 damage, which kills 8 figures. The other 8½ hits round up."""
    target, (save_result,) = run_attack_round(build_rider_battle(10, GHOUL_ROUTINE, method="multiply"), save=13)
    assert (target.slain_count, save_result.save_count, target.incapacitated_counts) == (8, 9, {"paralysed": 6})


@pytest.mark.parametrize(("routine", "expected_save_count"), [("bite + sickness", 1), ("bite 1 + sickness", 0)])
def test_under_multiply_a_routine_with_no_damage_requires_at_least_one_save(routine, expected_save_count):
    target, _ = run_attack_round(build_rider_battle(1, routine, target_stats={"ac": "[18]"}, method="multiply"), save=1)
    assert target.count == 100 - expected_save_count


@pytest.mark.parametrize(
    ("attacker_count", "routine", "defender_count", "expected_save_count"),
    [
        (2, GHOUL_ROUTINE, 10, 6),
        (5, GHOUL_ROUTINE, 10, 10),
        (3, "claw 1/sting 1 + poison", 5, 3),
        (1, "touch + paralysis", 50, 1),
    ],
)
def test_under_margin_each_engaged_defender_saves_up_to_the_attacks_that_carry_the_rider(
    attacker_count, routine, defender_count, expected_save_count
):
    battle = build_rider_battle(attacker_count, routine, defender_count, {"hp": 99}, method="margin")
    target, (save_result,) = run_attack_round(battle, attack=20, damage=1, save=1)
    assert (save_result.save_count, target.count) == (expected_save_count, defender_count - expected_save_count)


def test_under_margin_the_slain_and_the_missed_make_no_save():
    target, (save_result,) = run_attack_round(
        build_rider_battle(6, GHOUL_ROUTINE, 6, {"wounds": "4 at 2"}, method="margin"), attack=10, damage=3, save=1
    )
    assert (target.slain_count, save_result.save_count, target.incapacitated) == (4, 2, (("paralysed", ((1, 2),)),))
    target, saves = run_attack_round(
        build_rider_battle(6, GHOUL_ROUTINE, 6, method="margin", glancing=True), attack=9, damage=3, save=1
    )
    assert (target.hp_histogram, saves) == (((2, 6),), ())


@pytest.mark.parametrize(("rolls", "expected_count"), [([14, 19, 15, 20], 1), ([14, 19, 13], 0)])
def test_single_defender_rolls_each_save_until_one_fails(rolls, expected_count):
    target, (save_result,) = run_attack_round(
        build_rider_battle(2, GHOUL_ROUTINE, 1, {"hp": 99}), attack=10, save=rolls
    )
    assert (save_result.save_count, save_result.d20s, target.count) == (4, tuple(rolls), expected_count)


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
def test_manual_save_roll_is_used_first(method):
    battle = build_rider_battle(1, "touch + poison", 1, method=method)
    battle.units[0].manual_rolls, battle.units[1].manual_rolls = ManualRolls(19), ManualRolls(save=11)
    (save_result,) = list_unit_events(fight_round(battle), "A", "attack")[0].losses[0].saves
    assert (save_result.d20s, save_result.is_manual_roll, battle.units[1].count) == ((11,), True, 0)


@pytest.mark.parametrize("method", ["attack-roll", "margin", "every-blow"])
@pytest.mark.parametrize(
    ("routine", "hp", "hd", "expected_hp"),
    [
        ("touch + drain 1", 19, "4+1", 14),  # 19 / 4 rounds up
        ("touch + drain 2", 19, "4+1", 9),
        ("touch 3 + drain 2", 50, "9", 35),
        ("touch + drain 1", 2, "1/2", 0),
    ],
)
def test_drain_deals_one_hit_die_of_damage_per_level(method, routine, hp, hd, expected_hp):
    target, saves = run_attack_round(build_rider_battle(1, routine, 1, {"hp": hp, "hd": hd}, method=method), attack=10)
    assert (target.hp_left, target.levels_lost, saves) == (expected_hp, 0, ())


@pytest.mark.parametrize(("method", "slain"), [("attack-roll", 14), ("multiply", 11)])
def test_each_drain_hit_kills_a_one_hit_die_figure(method, slain):
    assert run_attack_round(build_rider_battle(20, "touch + drain 1", method=method), attack=10)[0].slain_count == slain


@pytest.mark.parametrize("method", ["attack-roll", "margin", "every-blow"])
def test_levels_drained_from_a_hero_are_recorded(method):
    battle = build_rider_battle(1, "touch + drain 2", 1, {"hp": 45, "hd": "9", "traits": "hero"}, method=method)
    reported = [
        list_unit_events(run_scripted_round(battle, attack=10), "A", "attack")[0].losses[0].levels_drained
        for _ in range(2)
    ]
    assert (reported, battle.units[1].levels_lost, battle.units[1].hp_left) == ([2, 2], 4, 25)


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize("trait", ["unliving", "undead"])
@pytest.mark.parametrize("rider", ["poison", "paralysis", "sickness", "drain 1", "petrification"])
def test_unliving_are_immune_to_every_rider_except_petrification(method, trait, rider):
    battle = build_rider_battle(1, f"touch + {rider}", 1, {"traits": trait}, method=method)
    (event,) = list_unit_events(run_scripted_round(battle, attack=15, save=1), "A", "attack", "idle")
    assert (event.kind, battle.units[1].count) == (("attack", 0) if rider == "petrification" else ("idle", 1))


@pytest.mark.parametrize(
    ("target", "paralysed", "expected_hp"),
    [
        ({"hd": "4+1"}, True, 26),
        ({"hd": "5"}, False, 26),
        ({"hd": "9", "traits": "hero"}, True, 29),  # attacked one claw at a time, and paralysed by the first
        ({"traits": "elf"}, False, 26),
    ],
)
def test_ghoul_paralysis_does_not_affect_elves_or_large_creatures(target, paralysed, expected_hp):
    battle = build_rider_battle(1, GHOUL_ROUTINE, 1, target | {"hp": 30}, {"traits": "ghoulish"})
    target, _ = run_attack_round(battle, attack=10, damage=1, save=1)
    assert (target.hp_histogram, target.incapacitated) == (
        ((), (("paralysed", ((expected_hp, 1),)),)) if paralysed else (((expected_hp, 1),), ())
    )
