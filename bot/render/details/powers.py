"""Explains a power: the figures affected, their saving throws, and the effect."""

from bot.render.details.casualties import explain_unit_losses
from bot.render.formatting import escape_markdown, format_count, format_roll
from rules.model import events as e


def explain_offensive_power(event: e.OffensivePowerEvent) -> list[str | None]:
    if event.is_unaffected:
        return [f"It does nothing to the likes of {escape_markdown(event.target.name)}."]
    lines = [
        _explain_turn_undead(event.turn_undead) if event.turn_undead else None,
        _explain_power_damage(event),
        _explain_affected_count(event),
    ]
    for result in event.target_results:
        if result.affected_count is not None:
            caught = escape_markdown(result.target.name) if result.target.is_lone else f"{result.affected_count:,}"
            times = f", {result.hits_per_figure:,} times over" if result.hits_per_figure else ""
            times += f", and {result.extra_hit_count:,} of them once more" if result.extra_hit_count else ""
            lines.append(f"Caught: {caught}{times}.{_explain_power_saves(event, result)}")
        if result.extra_damage:
            lines.append(f"Flammable: **{result.extra_damage:,}** more to each figure that is hurt, 1 for each die.")
        lines.append(explain_unit_losses(result.losses, "Losses", ", figure by figure,"))
    return lines


def _explain_turn_undead(turn_undead: e.TurnUndeadResult) -> str:
    cleric = "The cleric" if turn_undead.level is None else f"A cleric of level {turn_undead.level}"
    undead = "these undead" if turn_undead.rank is None else f"undead of rank {turn_undead.rank}"
    result = {"fails": "fails", "turned": "turns them", "dispelled": "destroys them"}[turn_undead.result]
    if turn_undead.total is None:
        return f"{cleric} against {undead} **{result}**."
    target_number_text = "" if turn_undead.target_number is None else f" needs {turn_undead.target_number} on 2d6"
    roll_text = format_roll(turn_undead.total, turn_undead.is_manual_roll)
    return f"{cleric} against {undead}{target_number_text}: {roll_text} **{result}**."


def _explain_power_damage(event: e.OffensivePowerEvent) -> str | None:
    if event.damage_per_figure is None:
        return None
    source = "the attacker's current hit points" if event.dice == "hp" else event.dice
    source = (
        f" ({source}{', entered' if event.is_manual_roll else ''})"
        if source and source != str(event.damage_per_figure)
        else ""
    )
    save_text = f", or {event.damage_on_save:,} on a save against {event.save}" if event.save else ", with no save"
    return f"Damage: **{event.damage_per_figure:,}**{source} to each figure caught{save_text}."


def _explain_affected_count(event: e.OffensivePowerEvent) -> str | None:
    """Explain how many figures or HD the power affects, or return None for a fixed figure count with one user."""
    has_several_users = (event.user_count or 1) > 1
    if event.affected_per_user is None or not (event.affected_dice or event.by_hit_dice or has_several_users):
        return None
    noun = "missile" if event.effect == "missiles" else "figure"
    amount = f"{event.affected_per_user:,} HD" if event.by_hit_dice else format_count(event.affected_per_user, noun)
    dice_text = f" ({event.affected_dice}{', entered' * event.is_manual_count})" if event.affected_dice else ""
    cost = f", at {event.hit_dice} HD a figure" if event.hit_dice else ""
    minimum_note = ", and at least one" if event.turn_undead else ""
    return f"It catches {amount}{dice_text}{cost}{minimum_note}" + (
        f", for each of {event.user_count:,} who use it." if has_several_users else "."
    )


def _explain_power_saves(event: e.OffensivePowerEvent, result: e.PowerTargetResult) -> str:
    if not event.save or not result.affected_count:
        return ""
    if result.always_saves:
        return " They resist it, and always save."
    against = "" if result.score is None else f" against {result.score}"
    if result.d20 is None:
        return f" Saves{against}, each its own: **{result.saved_count:,}** pass."
    save_count = result.affected_count * (1 if event.damage_per_figure else result.hits_per_figure or 1)
    method_text = "by thirds, as hits go" if save_count > 2 and not result.target.is_lone else "an ordinary roll"
    roll_text = format_roll(result.d20, result.is_manual_roll)
    return f" Save: {roll_text}{against}, {method_text}: **{result.saved_count:,}** pass."


def explain_support_power(event: e.SupportPowerEvent) -> list[str | None]:
    lines: list[str | None] = []
    if event.result == "ruling":
        lines.append("The bot does not model this spell. It took the caster's action, and changed nothing else.")
    if event.d20:
        against = "" if event.score is None else f" against {event.score}"
        lines.append(f"Save: {format_roll(event.d20, event.is_manual_roll)}{against}.")
    if event.healing_per_figure is not None:
        source = f" ({event.dice}{', entered' if event.is_manual_roll else ''})" if event.dice else ""
        target_text = "" if event.target.is_lone else f" for each of the {event.figure_count:,} most wounded"
        lines.append(f"Healing: **{event.healing_per_figure:,}**{source}{target_text}, up to full hit points.")
    if event.result in ("blessed", "blighted") and event.is_morale_only is not None:
        amount = "+1" if event.result == "blessed" else "−1"
        morale = f"{amount} to morale alone, as it is too large or already in melee."
        lines.append(morale if event.is_morale_only else f"{amount} to attack, damage and morale, for the battle.")
    return lines
