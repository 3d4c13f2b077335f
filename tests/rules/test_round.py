"""Targets, tactics and morale."""

import pytest

from rules import roster, rulings
from rules.combat.round import fight_round
from rules.dice.notation import parse_dice
from rules.dice.rollers import ManualRolls
from rules.model.house_rules import METHOD_DESCRIPTIONS
from rules.model.unit import Modifier
from tests.support.battle_factory import HIGH_HP_STATS, build_battle, order_unit, set_manual_d20s


def fight_and_get_events(battle):
    """Fight one round, and return each unit's attack, power or idle event by unit name."""
    return {event.unit.name: event for event in fight_round(battle) if event.kind in ("attack", "area", "idle")}


def fight_and_get_targets(battle):
    """Fight one round, and return each unit's target name or idle reason by unit name."""
    return {
        name: event.reason if event.kind == "idle" else event.target.name
        for name, event in fight_and_get_events(battle).items()
    }


def test_default_targets_are_distributed_largest_first_and_persist():
    battle = build_battle(
        *((name, "1", 5, HIGH_HP_STATS) for name in "ABCD"),
        ("X", "2", 5, HIGH_HP_STATS),
        ("Y", "2", 9, HIGH_HP_STATS),
        ("Z", "2", 5, HIGH_HP_STATS),
    )
    order_unit(battle, "D", target="Y")
    assert fight_and_get_targets(battle) == {"A": "X", "B": "Z", "C": "Y", "D": "Y", "X": "A", "Y": "B", "Z": "C"}
    roster.add(battle, {"name": "W", "side": "2", "count": "99", "ac": "5", "hp": "5000"})
    assert fight_and_get_targets(battle) == {
        "A": "X",
        "B": "Z",
        "C": "Y",
        "D": "Y",
        "X": "A",
        "Y": "B",
        "Z": "C",
        "W": "D",
    }


def test_heroes_are_targeted_only_when_no_other_enemy_remains():
    archer = HIGH_HP_STATS | {"traits": "hero", "damage": "longbow 1d6"}
    battle = build_battle(
        ("Hero", "1", 1, archer), ("Kobolds", "1", 2), ("X", "2", 50, HIGH_HP_STATS), ("Y", "2", 50, HIGH_HP_STATS)
    )
    set_manual_d20s(battle, X=19)
    assert fight_and_get_targets(battle).items() >= {"X": "Kobolds", "Y": "Kobolds"}.items()
    assert fight_and_get_targets(battle).items() >= {"X": "Hero", "Y": "Hero"}.items()


def test_attacks_are_simultaneous_unless_one_strikes_first():
    for weapon, rules, expected_attacker_count in (
        ("sword", {}, 20),
        ("pike", {}, 6),
        ("pike", {"spears_first": False}, 20),
    ):
        battle = build_battle(
            ("Veterans", "1", 20, {"damage": f"{weapon} 1d8"}), ("Bandits", "2", 20), morale="off", **rules
        )
        set_manual_d20s(battle, Veterans=17)
        assert fight_and_get_events(battle)["Bandits"].attacker_count == expected_attacker_count


def test_spears_strike_first_only_in_a_new_melee():
    battle = build_battle(
        ("A", "1", 5, HIGH_HP_STATS | {"damage": "spear 1d6"}),
        ("B", "2", 5, HIGH_HP_STATS | {"traits": "first-strike"}),
    )
    assert [[event.strikes_first for event in fight_and_get_events(battle).values()] for _ in range(2)] == [
        [True, True],
        [True, False],
    ]


def test_unit_is_idle_if_first_strikes_destroy_its_target():
    battle = build_battle(
        ("A", "1", 50, HIGH_HP_STATS | {"damage": "pike 1d8"}), ("B", "1", 5, HIGH_HP_STATS), ("Kobold", "2", 1)
    )
    set_manual_d20s(battle, A=15)
    assert fight_and_get_targets(battle) == {"A": "Kobold", "B": "gone"}


def test_approach_rounds_allow_only_missiles():
    battle = build_battle(("Longbowmen", "1", 5, {"hp": 999}), ("B", "2", 5, HIGH_HP_STATS), approach=1)
    first, second = fight_and_get_events(battle), fight_and_get_events(battle)
    assert (first["Longbowmen"].routine, first["B"].reason, second["Longbowmen"].routine) == (
        "longbow 1d6",
        "approach",
        "sword 1d8",
    )


def test_lance_charge_and_braced_pikes_deal_double_damage_for_one_round():
    battle = build_battle(
        ("A", "1", 3, HIGH_HP_STATS | {"damage": "lance 1d6"}), ("B", "2", 3, HIGH_HP_STATS | {"damage": "pike 1d6"})
    )
    order_unit(battle, "A", "charge")
    for expected_margins, expected_damage in (((2, 1), 12), ((0, 0), 6)):
        set_manual_d20s(battle, A=10, B=10)
        events = fight_and_get_events(battle)
        assert (events["A"].margin, events["B"].margin) == expected_margins and events["A"].damage == events[
            "B"
        ].damage == expected_damage


def test_flanking_and_withdrawing_targets_give_attack_bonuses():
    battle = build_battle(
        *((name, side, 5, HIGH_HP_STATS) for name, side in ("A1", "B1", "C1", "X2", "Y2")), flanking=True
    )
    for name, target in ("AX", "BX", "CY", "XA"):
        order_unit(battle, name, target=target)
    order_unit(battle, "Y", "withdraw")
    events = fight_and_get_events(battle)
    assert [events[name].attack_modifiers for name in "ABC"] == [(), (("flank", 2),), (("target withdrawing", 2),)]
    assert battle.find_unit("Y").status == "withdrawn" and "Y" not in events


@pytest.mark.parametrize(
    ("front", "counts", "expected_counts"),
    [(6, (40, 9), [3, 3]), (6, (40, 2), [4, 2]), (7, (9, 9), [4, 3]), (10, (1, 50, 3), [1, 6, 3]), (9, (2, 3), [2, 3])],
)
def test_front_is_divided_evenly_and_does_not_limit_missiles(front, counts, expected_counts):
    attackers = [(f"U{index}", "2", count, HIGH_HP_STATS) for index, count in enumerate(counts)]
    battle = build_battle(
        ("Gate", "1", 30, HIGH_HP_STATS | {"front": front}), *attackers, ("Archers", "2", 40, {"hp": 99})
    )
    assert [event.attacker_count for event in fight_and_get_events(battle).values()] == [front, *expected_counts, 40]


def test_unit_without_frontage_reports_idle_reason():
    battle = build_battle(
        ("Gate", "1", 30, HIGH_HP_STATS | {"front": 1}), ("A", "2", 4, HIGH_HP_STATS), ("B", "2", 4, HIGH_HP_STATS)
    )
    assert fight_and_get_targets(battle) == {"Gate": "A", "A": "Gate", "B": "room"}


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(("weapon", "expected_target"), [("sword 1d8", "B"), ("longbow 1d6", "ordered")])
def test_holding_unit_counterattacks_only_in_melee(method, weapon, expected_target):
    battle = build_battle(
        ("A", "1", 5, HIGH_HP_STATS),
        ("B", "2", 5, HIGH_HP_STATS | {"damage": weapon}),
        ("C", "2", 50, HIGH_HP_STATS),
        method=method,
    )
    order_unit(battle, "A", "hold")
    order_unit(battle, "C", "hold")
    for _ in range(2):
        assert fight_and_get_targets(battle) == {"A": expected_target, "B": "A", "C": "ordered"}


def test_holding_unit_keeps_its_current_melee_opponent():
    battle = build_battle(
        ("A", "1", 5, HIGH_HP_STATS), ("B", "2", 5, HIGH_HP_STATS), ("C", "2", 50, HIGH_HP_STATS | {"arrives": 2})
    )
    order_unit(battle, "A", "hold")
    assert [fight_and_get_targets(battle)["A"] for _ in range(2)] == ["B", "B"]


@pytest.mark.parametrize(
    ("deployment", "expected_first", "expected_attacker_count"),
    [({"hidden": "yes"}, True, 6), ({"arrives": 1}, False, 20)],
)
def test_hidden_unit_strikes_first_in_the_round_it_is_revealed(deployment, expected_first, expected_attacker_count):
    battle = build_battle(("Bandits", "2", 20), ("Veterans", "1", 20, deployment), morale="off")
    order_unit(battle, "Veterans", "attack")
    set_manual_d20s(battle, Veterans=17)
    events = fight_and_get_events(battle)
    assert (events["Veterans"].strikes_first, events["Bandits"].attacker_count) == (
        expected_first,
        expected_attacker_count,
    )
    assert not fight_and_get_events(battle)["Veterans"].strikes_first


def test_out_of_reach_unit_is_reachable_only_by_its_melee_target():
    battle = build_battle(
        ("Flyer", "1", 5, HIGH_HP_STATS | {"traits": "out-of-reach"}),
        ("A", "2", 9, HIGH_HP_STATS),
        ("B", "2", 5, HIGH_HP_STATS),
    )
    assert fight_and_get_targets(battle) == {"Flyer": "A", "A": "reach", "B": "reach"}
    assert fight_and_get_targets(battle) == {"Flyer": "A", "A": "Flyer", "B": "reach"}


@pytest.mark.parametrize(("action", "expected_target"), [(None, "reach"), ("shoot", "reach"), ("attack", "Longbowmen")])
def test_out_of_reach_archers_shoot_unless_ordered_into_melee(action, expected_target):
    battle = build_battle(("Longbowmen", "1", 5, {"traits": "out-of-reach"}), ("A", "2", 9, HIGH_HP_STATS))
    order_unit(battle, "Longbowmen", action, "A")
    assert [fight_and_get_targets(battle)["A"] for _ in range(2)] == ["reach", expected_target]


def test_needs_magic_is_harmed_by_magic_powers_and_similar_creatures():
    battle = build_battle(
        ("Ghost", "1", 5, HIGH_HP_STATS | {"traits": "needs-magic"}),
        *(
            (name, "2", 5, HIGH_HP_STATS | options)
            for name, options in (
                ("A", {}),
                ("B", {"traits": "magic"}),
                ("C", {"traits": "needs-magic"}),
                ("D", {"area": "2d6"}),
            )
        ),
    )
    assert fight_and_get_targets(battle).items() >= {"A": "immune", "B": "Ghost", "C": "Ghost", "D": "Ghost"}.items()


@pytest.mark.parametrize(("owner", "expected_pattern"), [("", "BaBaBaaa"), ("<@1>", "aaaaaaaa")])
def test_unowned_dragon_breathes_on_alternate_rounds_until_uses_run_out(owner, expected_pattern):
    battle = build_battle(("Red Dragon", "1", 1, {"owner": owner}), ("B", "2", 20, HIGH_HP_STATS | {"damage": "none"}))
    assert (
        "".join("B" if fight_and_get_events(battle)["Red Dragon"].kind == "area" else "a" for _ in range(8))
        == expected_pattern
    )


def test_most_wounded_figures_are_affected_and_fail_saves_first():
    battle = build_battle(("Ogres", "1", 10, {"wounds": "2 at 5, 2 at 12"}), ("Orcs", "2", 1), morale="off")
    battle.units[0].manual_rolls = ManualRolls(save=13)
    rulings.deal_damage(battle, battle.units[0], parse_dice("9"), affected_count=6, save="breath")
    assert battle.units[0].hp_histogram == ((8, 2), (15, 2), (19, 4))


def run_morale_checks(losses, rolls, count=12, **options):
    """Damage a unit by each of `losses` in turn. Return its morale roll totals per loss, and its final state."""
    rules = {"morale": options.pop("rule", "thirds")}
    battle = build_battle(
        ("A", "1", count, {"ac": "5", "hp": 1 if count > 1 else 12, "morale": 8} | options), ("Orc", "2", 1), **rules
    )
    unit = battle.units[0]
    unit.manual_rolls = ManualRolls(morale=rolls)
    roll_totals = [
        [
            roll.total
            for event in rulings.deal_damage(battle, unit, parse_dice(str(loss)))
            if event.kind == "morale"
            for roll in event.rolls
        ]
        for loss in losses
    ]
    return roll_totals, "fearless" if unit.fearless else unit.status


@pytest.mark.parametrize("count", [12, 1])
def test_morale_is_checked_at_a_third_and_a_half(count):
    assert run_morale_checks([3, 1, 1, 1, 3], (8, 7, 12), count) == ([[], [8], [], [7], []], "fighting")
    assert run_morale_checks([6], (8, 9), count) == ([[8, 9]], "routed")
    assert run_morale_checks([6], (9, 5), count) == ([[9]], "routed")


def test_natural_2_makes_unit_fearless_if_second_roll_passes():
    assert run_morale_checks([6], (2, 8, 12)) == ([[2, 8]], "fearless")
    assert run_morale_checks([6], (2, 9, 7)) == ([[2, 9, 7]], "fighting")


def test_extreme_morale_scores_modifiers_and_alternative_morale_rules():
    assert run_morale_checks([6], (12,), morale=12, modifiers="dread (morale -5)") == ([[]], "fighting")
    assert run_morale_checks([4], (2,), morale=2, modifiers="speech (morale +5)") == ([[]], "routed")
    assert run_morale_checks([4], (10,), modifiers="speech (morale +2)") == ([[10]], "fighting")
    assert run_morale_checks([1, 3, 2], (5, 6), rule="bx") == ([[5], [], [6]], "fighting")
    assert run_morale_checks([11], (12,), rule="off") == ([[]], "fighting")


def test_morale_threshold_triggers_once_despite_healing():
    battle = build_battle(("Orcs", "1", 12), ("Ogre", "2", 1))
    orcs = battle.units[0]
    orcs.manual_rolls = ManualRolls(morale=(3, 12))
    for _ in range(2):
        rulings.deal_damage(battle, orcs, parse_dice("16"))
        rulings.heal_unit(battle, orcs, figure_count=4)
    assert orcs.status == "fighting" and orcs.manual_rolls.morale == (12,)


def test_checks_are_simultaneous_and_skipped_with_no_enemy_left():
    for bandit_count, expected_statuses in ((20, ["routed", "routed"]), (10, ["fighting", "destroyed"])):
        battle = build_battle(("Orcs", "1", 20), ("Bandits", "2", bandit_count, {"damage": "1d10"}))
        for unit in battle.units:
            unit.manual_rolls = ManualRolls(15, morale=(12,))
        fight_round(battle)
        assert [unit.status for unit in battle.units] == expected_statuses


def test_reserve_keeps_battle_undecided_and_its_modifiers_do_not_expire():
    battle = build_battle(("A", "1", 5, HIGH_HP_STATS), ("B", "2", 5, HIGH_HP_STATS | {"arrives": 2}))
    battle.units[1].modifiers = (Modifier("rested", attack=1, rounds=1),)
    assert fight_and_get_targets(battle) == {"A": "alone"} and not battle.is_decided
    assert fight_and_get_events(battle)["B"].attack_modifiers == (("rested", 1),) and not battle.units[1].modifiers


def test_hidden_dragon_given_a_target_breathes_in_the_same_round():
    battle = build_battle(("Red Dragon", "1", 1, {"hidden": "yes"}), ("B", "2", 20, HIGH_HP_STATS))
    order_unit(battle, "Red Dragon", target="B")
    assert fight_and_get_events(battle)["Red Dragon"].kind == "area"


def test_unit_that_breathes_uses_its_manual_save_roll():
    battle = build_battle(("Red Dragon", "1", 1), ("Blue Dragon", "2", 1))
    battle.units[0].manual_rolls, battle.units[1].manual_rolls = ManualRolls(save=19), ManualRolls(3, save=20)
    assert [event.target_results[0].d20 for event in fight_and_get_events(battle).values()] == [20, 19]
