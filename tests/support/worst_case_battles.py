"""Valid battles with worst-case cost: every number is drawn from the extremes of its range."""

import csv
import io
from random import Random

from rules.model.house_rules import METHOD_DESCRIPTIONS

DICE = ["1d2", "1d6", "3d6", "1d1000", "100d2", "10d100", "100d1000"]
RIDERS = ["", "", " + poison", " + paralysis"]
TRAITS = ["", "", "regenerates 3", "heads", "first strike", "hero"]
POWERS = [
    "{}: {dice} catches 1000 save breath",
    "{}: {dice} catches 100d1000 save breath as well as attacks",
    "{}: held catches 1 save wands as well as attacks",
    "{}: 1d2 catches 1 as well as attacks",
]
LARGEST_LAYOUT = " / ".join(", ".join(f"P{row}{column}" for column in range(5)) for row in range(5))


def build_army_file(rows):
    """Return (filename, CSV bytes) for `rows`."""
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return "army.csv", file.getvalue().encode()


def build_unit_rows(unit_count, **columns):
    return [{"name": f"Host {index}", "side": "AB"[index % 2], "ac": "5", **columns} for index in range(unit_count)]


def _format_largest_routine(dice):
    return " and ".join(f"claw {dice}+{index}" for index in range(20))


def _format_largest_power_list(template):
    return "; ".join(template.format(f"hex{index}", dice="1d6") for index in range(20))


_EVERY_BLOW_RULES = {"method": "every-blow", "morale": "off"}
_LARGEST_UNIT = {"count": 1_000_000, "hp": 10_000}
# The worst known cases for dice, state size, event count, histogram rows and target selection.
KNOWN_WORST_CASES = {
    "dice": (_EVERY_BLOW_RULES, None, build_unit_rows(6, count=1_000_000, hp=4, damage="20 x claw 100d1000")),
    "state": (
        {},
        None,
        build_unit_rows(
            100,
            **_LARGEST_UNIT,
            damage=_format_largest_routine("1d6"),
            missile=_format_largest_routine("1d4"),
            powers=_format_largest_power_list(POWERS[3]),
        ),
    ),
    "events": (
        _EVERY_BLOW_RULES,
        None,
        build_unit_rows(100, count=1, hp=10_000, ac="-9", damage=_format_largest_routine("1d2")),
    ),
    "wounds": (_EVERY_BLOW_RULES, None, build_unit_rows(6, count=20_000, hp=10_000, damage="3 x claw 1d1000")),
    "targets": (
        {},
        LARGEST_LAYOUT,
        build_unit_rows(
            100, count=20, hp=10_000, damage="1d6", place="P22", powers=_format_largest_power_list(POWERS[0])
        ),
    ),
}


def generate_worst_case(seed):
    """Return (house rules, battlefield layout or None, army rows). `seed` may be a key of `KNOWN_WORST_CASES`."""
    if seed in KNOWN_WORST_CASES:
        return KNOWN_WORST_CASES[seed]
    choose = Random(seed).choice
    rules = {"method": choose([*METHOD_DESCRIPTIONS, "every-blow", "every-blow"]), "morale": "off"}
    if rules["method"] in ("attack-roll", "multiply"):
        rules |= {"damage": choose(["average", "rolled"]), "excess": "kept"}
    layout, side_count = choose([None, None, LARGEST_LAYOUT]), choose([2, 8])
    counts, hp = choose([[1], [20], [150], [10_000], [1_000_000], [1, 1_000_000]]), choose([4, 200, 10_000, 10_000])
    dice, attack_count, power_count = (
        choose([DICE, *([notation] for notation in DICE)]),
        choose([1, 3, 20]),
        choose([0, 0, 1, 5, 20]),
    )
    rows = []
    for unit_index in range(choose([2, 6, 20, 50, 100, 100])):
        count, trait, rider = choose(counts), choose(TRAITS), choose(RIDERS)
        # Every attack has different dice, so that no cached distribution is reused.
        routine = " and ".join(f"claw {choose(dice)}+{unit_index + index}{rider}" for index in range(attack_count))
        rows.append(
            {
                "name": f"Host {unit_index}",
                "side": f"Side {unit_index % side_count}",
                "count": count,
                "ac": "5",
                "hp": hp,
                "damage": routine,
                "traits": trait if trait != "hero" or count == 1 else "",
                "powers": "; ".join(
                    choose(POWERS).format(f"hex{index}", dice=choose(dice)) for index in range(power_count)
                ),
            }
            | ({"place": f"P{choose(range(1, 4))}{choose(range(1, 4))}"} if layout else {})
        )
    return rules, layout, rows
