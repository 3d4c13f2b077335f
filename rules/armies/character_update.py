"""Changes the class, level or hit dice of a character, and keeps the values that the GM gave it.

A value counts as given if it differs from its class's default, so this also works for an imported character.
"""

from dataclasses import replace

from rules.armies.characters import CLASSES, Character, build_stats_for_hit_dice, get_max_level
from rules.model import limits, name_matching
from rules.model.stats import Stats
from rules.parsing.stats import Diagnostic, UnitInput
from rules.parsing.traits import merge_traits
from rules.parsing.values import parse_hit_dice, parse_hit_dice_hp

_OPTION_BY_FIELD = {
    "ac": "ac",
    "hp": "hp",
    "melee": "damage",
    "lance": "damage",
    "missile": "missile",
    "morale": "morale",
    "saves": "saves",
    "front": "front",
    "special": "special",
}


def infer_class_name(stats: Stats, preferred_class: str | None = None) -> str | None:
    """Return the class whose defaults best match `stats`, or None if they were not built from a class.

    `preferred_class` wins a tie.
    """
    if stats.level is None or stats.derived or {"hero", "person"}.isdisjoint(stats.traits):
        return None
    scores = {}
    for class_name in CLASSES:
        defaults = _build_defaults(class_name, stats)
        level_stats = Character(class_name, min(stats.level, get_max_level(class_name))).build_stats(is_lone=True)
        if stats.saves == defaults.saves or stats.hd == level_stats.hd:
            match_count = sum(getattr(stats, name) == getattr(defaults, name) for name in ("attack", *_OPTION_BY_FIELD))
            scores[class_name] = (stats.saves == defaults.saves, class_name == preferred_class, match_count)
    return max(scores, key=scores.__getitem__, default=None)


def keep_given_stats(
    stats: Stats, class_name: str, new_defaults: Stats, unit_input: UnitInput
) -> tuple[Stats, list[Diagnostic]]:
    """Return `new_defaults` with the values in which `stats` differs from the defaults of `class_name`.

    The attack bonus keeps its difference from the default, so that a magic weapon's bonus survives a new level.
    """
    old_defaults = _build_defaults(class_name, stats)
    given_values = {
        name: getattr(stats, name) for name in _OPTION_BY_FIELD if getattr(stats, name) != getattr(old_defaults, name)
    }
    attack = new_defaults.attack + stats.attack - old_defaults.attack
    given_traits = (trait for trait in stats.traits if trait not in old_defaults.traits)
    new_stats = replace(
        new_defaults,
        attack=max(-limits.MAX_BONUS, min(attack, limits.MAX_BONUS)),
        traits=merge_traits((*new_defaults.traits, *given_traits)),
        **given_values,
    )
    kept_options = dict.fromkeys(_OPTION_BY_FIELD[name] for name in given_values)
    kept_text = name_matching.format_list(option for option in kept_options if option not in unit_input)
    return new_stats, [Diagnostic("assumed", f"the same {kept_text} that you gave earlier")] if kept_text else []


def apply_hit_dice(stats: Stats, class_name: str, unit_input: UnitInput) -> tuple[Stats, list[Diagnostic]]:
    """Return `stats` with the `hd` of `unit_input`, and the class's hit points, attack and saves unless given."""
    new_defaults = _build_defaults(class_name, replace(stats, hd=parse_hit_dice(unit_input["hd"])))
    new_stats, _ = keep_given_stats(stats, class_name, new_defaults, unit_input)
    new_stats = replace(stats, hd=new_stats.hd, hp=new_stats.hp, attack=new_stats.attack, saves=new_stats.saves)
    explicit_options = {*unit_input, *(["hp"] if parse_hit_dice_hp(unit_input["hd"]) else [])}
    options = [name for name in ("hp", "attack", "saves") if name not in explicit_options]
    diagnostics = []
    if changed := [name for name in options if getattr(new_stats, name) != getattr(stats, name)]:
        diagnostics.append(Diagnostic("assumed", f"{name_matching.format_list(changed)} to go with the change"))
    if "hp" in options and new_stats.hp != new_defaults.hp and new_stats.hd != stats.hd:
        diagnostics.append(Diagnostic("caution", f"HD {new_stats.hd} leaves the hp that you gave earlier"))
    return new_stats, diagnostics


def _build_defaults(class_name: str, stats: Stats) -> Stats:
    return build_stats_for_hit_dice(class_name, stats.hd, is_lone="hero" in stats.traits)
