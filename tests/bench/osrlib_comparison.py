"""Compares `every-blow` forecasts with the same battles in osrlib, another B/X engine in Python."""

from itertools import cycle
from statistics import geometric_mean
from time import process_time

from osrlib.core import combat, monsters, rng, ruleset
from osrlib.data import load_monsters

from rules.odds.forecast import forecast
from tests.bench.timing import print_table
from tests.rules.test_bestiary_battles import OSRLIB_WIN_RATES, build_every_blow_battle

OSRLIB_MONSTER_IDS = {"Veteran": "veteran_1", "Giant Scorpion": "scorpion_giant"}
OSRLIB_SAVE_CATEGORIES = {"poison": "death", "paralysis": "paralysis", "petrification": "paralysis"}


def simulate_osrlib_battles(first, first_count, second, second_count, trial_count):
    """Return how many of `trial_count` battles the first side wins.

    osrlib rolls each attack and save, in a minimal round loop.
    """
    catalog, rules, context = load_monsters(), ruleset.Ruleset(), combat.AttackContext()
    dice = rng.RngStreams(master_seed=1).get("combat")
    templates = [catalog.get(OSRLIB_MONSTER_IDS.get(name, name.lower().replace(" ", "_"))) for name in (first, second)]
    routines = [
        [attack for attack in template.attacks[0].attacks for _ in range(attack.count)] for template in templates
    ]
    regeneration_rates = [
        sum(ability.params["per_round"] for ability in template.abilities if ability.tag == "regeneration")
        for template in templates
    ]

    def resolve_attacks(attackers, attack, defenders):
        incapacitated_ids = set()
        for figure, target in zip(
            attackers, cycle(sorted(defenders, key=lambda defender: defender.current_hp)), strict=False
        ):
            result = combat.resolve_attack(figure, target, attack, context=context, ruleset=rules, stream=dice)
            for effect in attack.effects if result.attack_roll.hit else ():
                if (save := OSRLIB_SAVE_CATEGORIES.get(effect)) and not (
                    combat.saving_throw(target, combat.SaveCategory(save), stream=dice).passed
                ):
                    incapacitated_ids.add(target.id)
        return [defender for defender in defenders if defender.current_hp > 0 and defender.id not in incapacitated_ids]

    def spawn_army(template, figure_count):
        hp = template.hit_dice.average_hp
        return [
            monsters.spawn_monster(template, id=f"{template.id}{index}", stream=dice, hit_points=hp)
            for index in range(figure_count)
        ]

    win_count = 0
    for _ in range(trial_count):
        armies = list(map(spawn_army, templates, (first_count, second_count), strict=True))
        while all(armies):
            initial_armies = armies.copy()
            for side in (0, 1):
                for attack in routines[side]:
                    armies[1 - side] = resolve_attacks(initial_armies[side], attack, armies[1 - side])
            for army, amount in zip(armies, regeneration_rates, strict=True):
                for figure in army if amount else ():
                    combat.apply_healing(figure, amount, source="regeneration")
        win_count += bool(armies[0])
    return win_count


def measure_trial_rate(simulate, trial_count):
    """Return the trials per CPU second of `simulate`, and the win rate that it returns."""
    simulate(10)
    started = process_time()
    win_rate = simulate(trial_count)
    return trial_count / (process_time() - started), win_rate


def compare_with_osrlib():
    rows, ratios = [], []
    for *sides, _ in OSRLIB_WIN_RATES[:6]:
        battle = build_every_blow_battle(*sides)
        shieldwall_rate, shieldwall_wins = measure_trial_rate(
            lambda trial_count: forecast(battle, trial_count, seed=1).wins["1"], 10_000
        )
        osrlib_rate, osrlib_wins = measure_trial_rate(
            lambda trial_count: simulate_osrlib_battles(*sides, trial_count) / trial_count, 1_000
        )
        ratios.append(shieldwall_rate / osrlib_rate)
        matchup = "{1} {0} v {3} {2}".format(*sides)
        rows.append(
            [
                matchup,
                f"{shieldwall_rate:,.0f} ({shieldwall_wins:.0%})",
                f"{osrlib_rate:,.0f} ({osrlib_wins:.0%})",
                f"{ratios[-1]:.0f}x",
            ]
        )
    rows.append(["Geometric mean", "", "", f"{geometric_mean(ratios):.0f}x"])
    print_table(["Battles a second (and the first side's wins)", "Shieldwall", "osrlib", "Ratio"], rows)
