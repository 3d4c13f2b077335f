"""Gives a creature or a character the weapons and armour that its troop name implies."""

from dataclasses import replace

from rules.armies import bestiary
from rules.armies.bestiary import Creature
from rules.armies.troop_names import Gear, TroopName
from rules.combat.traits.mobility import Fast
from rules.model import name_matching
from rules.model.attack import Attack, Routine
from rules.model.stats import Stats, format_ac, invert_scale
from rules.parsing.attacks import parse_damage_option
from rules.parsing.stats import Diagnostic
from rules.parsing.traits import merge_traits


def build_troop(troop_name: TroopName) -> Creature:
    """Return the bestiary entry that `troop_name` is based on, with its equipment. Its base must not be a character."""
    creature = bestiary.resolve_creature(str(troop_name.base or troop_name.troop_type))
    stats, diagnostics = equip_troop(creature.stats, troop_name)
    return replace(creature, stats=stats, diagnostics=(*creature.diagnostics, *diagnostics))


def equip_troop(base_stats: Stats, troop_name: TroopName) -> tuple[Stats, list[Diagnostic]]:
    """Return `base_stats` with the role and gear of `troop_name`, and a diagnostic that lists what changed."""
    stats = base_stats
    if troop_name.base and troop_name.troop_type:
        type_stats = bestiary.resolve_creature(troop_name.troop_type).stats
        stats = replace(
            stats,
            ac=max(stats.ac, type_stats.ac),
            melee=_keep_stronger_damage(type_stats.melee, stats.melee),
            lance=type_stats.lance,
            missile=type_stats.missile or stats.missile,
            traits=merge_traits((*stats.traits, *{Fast.name}.intersection(type_stats.traits))),
        )
    for gear_list in ([troop_name.role_weapon], troop_name.gear):
        weapons = [gear for gear in gear_list if gear and gear.damage]
        stats = _apply_weapons(stats, weapons, base_stats if troop_name.base else None)
    if armour_classes := [invert_scale(gear.ac) for gear in troop_name.gear if gear.ac is not None]:
        stats = replace(stats, ac=max(armour_classes) + any(gear.name == "shield" for gear in troop_name.gear))
    changes = [
        text
        for text, previous_text in zip(_format_equipment(stats), _format_equipment(base_stats), strict=True)
        if text and text != previous_text
    ]
    return stats, [Diagnostic("assumed", f"from its name, {name_matching.format_list(changes)}")] if changes else []


def _apply_weapons(stats: Stats, weapons: list[Gear], creature_stats: Stats | None) -> Stats:
    """Return `stats` with the first melee weapon and the first missile weapon of `weapons`."""
    if not weapons:
        return stats
    attacks = parse_damage_option(" or ".join(f"{weapon.name} {weapon.damage}" for weapon in weapons))
    melee = _keep_stronger_damage(attacks.melee, creature_stats.melee if creature_stats else None)
    return replace(
        stats, melee=melee or stats.melee, missile=attacks.missile or stats.missile, lance=attacks.lance or stats.lance
    )


def _keep_stronger_damage(routine: Routine | None, own_routine: Routine | None) -> Routine | None:
    """Return `routine`, with the dice of `own_routine` if they are greater, so that a sword does not weaken an ogre."""
    if not routine or not own_routine:
        return routine
    if len(own_routine.attacks) > 1:
        return own_routine
    (own_attack,), (attack, *other_attacks) = own_routine.attacks, routine.attacks
    # An ordinary weapon deals up to 1d8, so only greater damage is the creature's own strength.
    is_stronger = own_attack.dice and own_attack.dice.doubled_mean > max(9, routine.dice[0].doubled_mean)
    dice = own_attack.dice if is_stronger else attack.dice
    return Routine((Attack(attack.weapon, dice, own_attack.rider), *other_attacks))


def _format_equipment(stats: Stats) -> tuple[str, ...]:
    return stats.damage_text, str(stats.missile or ""), f"AC {format_ac(stats.ac)}", "fast" * ("fast" in stats.traits)
