"""Lowers a drained character's stats to a new level, keeping whatever the GM gave beyond the class's defaults."""

from collections import Counter
from dataclasses import replace
from itertools import zip_longest

from rules.armies.character_update import infer_class_name
from rules.armies.characters import CLASSES, Character, get_max_level
from rules.model.hit_dice import SavingThrows
from rules.model.stats import Stats
from rules.parsing.powers import Powers, get_spell_levels, rescale_powers


def infer_character(stats: Stats) -> Character | None:
    """Return the class and level that `stats` were built from, or None if they are not a character's."""
    class_name = infer_class_name(stats)
    return (
        Character(class_name, stats.level)
        if class_name and stats.level and stats.level <= get_max_level(class_name)
        else None
    )


def build_drained_stats(stats: Stats, character: Character, level: int) -> Stats:
    """Return `stats`, which are those of `character`, at the lower `level`.

    Attack and saves change as the class's do, and hit points in proportion. Armour, weapons and traits are unchanged.
    """
    drained = replace(character, level=level)
    old, new = character.build_stats(is_lone=True), drained.build_stats(is_lone=True)
    saves = (given + after - before for given, before, after in zip(stats.saves, old.saves, new.saves, strict=True))
    scaled_hp = stats.hp * drained.hit_point_dice.doubled_mean // character.hit_point_dice.doubled_mean
    return replace(
        stats,
        level=level,
        hd=replace(new.hd, stars=stats.hd.stars),
        hp=new.hp if stats.hp == old.hp else max(1, scaled_hp),
        attack=stats.attack + new.attack - old.attack,
        saves=SavingThrows(*(min(20, max(2, score)) for score in saves)),
        powers=rescale_powers(_remove_lost_spells(stats.powers, character, drained), character.level, level),
    )


def _remove_lost_spells(powers: Powers, character: Character, drained: Character) -> Powers:
    """Return `powers` with one spell use removed for each slot that `drained` no longer has.

    Empty slots are lost first, then uses of the spell that has the most, and then the spell that is listed last.
    """
    if not (spell_list := CLASSES[character.class_name].spell_list):
        return powers
    spell_levels = get_spell_levels(spell_list)
    slot_counts = zip_longest(character.list_slot_counts(), drained.list_slot_counts(), fillvalue=0)
    use_counts = {power.name: power.uses for power in powers if power.uses and power.name in spell_levels}
    for spell_level, (old_slot_count, new_slot_count) in enumerate(slot_counts, 1):
        uses = Counter(
            {name: count for name, count in reversed(use_counts.items()) if spell_levels[name] == spell_level}
        )
        for _ in range(min(uses.total(), old_slot_count) - new_slot_count):
            uses[max(uses, key=uses.__getitem__)] -= 1
        use_counts |= uses
    return tuple(
        replace(power, uses=use_counts[power.name]) if power.name in use_counts else power
        for power in powers
        if use_counts.get(power.name) != 0
    )
