"""Explains how damage becomes casualties, accounting for every hit point."""

from bot.render.formatting import escape_markdown, format_count, format_decimal, format_roll
from bot.render.report.casualties import CONDITION_PHRASES, format_casualties, format_condition_counts
from rules.model import events as e
from rules.model import name_matching
from rules.model.attack import RIDER_SAVES
from rules.model.damage_types import DamageMultiplier
from rules.model.hp_histogram import HpHistogram

_EXCESS_REASON_TEXTS = {
    "felled-nobody": "it felled nobody",
    "hit-dice": "the target has 4 HD or more",
    "house-rule": "excess is kept",
}


def explain_losses(losses: tuple[e.Losses, ...], damage: int | None, distribution_text: str = "") -> list[str | None]:
    """Explain the losses of any attached heroes, then those of the target (`losses[0]`)."""
    target_losses, *hero_losses = losses
    if damage == 0 and not target_losses.saves:
        return []
    hero_lines = [
        explain_unit_losses(hero_loss, f"{escape_markdown(hero_loss.target.name)} takes the hero's share")
        for hero_loss in hero_losses
        if hero_loss.damage != 0
    ]
    return [
        *hero_lines,
        explain_unit_losses(target_losses, "The group takes the rest" if hero_lines else "Losses", distribution_text),
    ]


def explain_unit_losses(losses: e.Losses, label: str, distribution_text: str = "") -> str:
    halved = (
        "Its defences halve the damage, rounding down but not to nothing."
        if losses.damage_multiplier == DamageMultiplier.HALF
        else None
    )
    drained = (
        losses.levels_drained and f"Drained of {format_count(losses.levels_drained, 'level')}, which is kept on record."
    )
    lines = [
        halved,
        *(_explain_rider_saves(save_result) for save_result in losses.saves),
        _explain_casualties(losses, label, distribution_text),
        drained,
    ]
    return "\n".join(line for line in lines if line)


def _explain_casualties(losses: e.Losses, label: str, distribution_text: str) -> str:
    if losses.hp_before is None or losses.hp_after is None or losses.severity == "already":
        damage_text = (
            f"{losses.damage:,} damage. " if losses.damage and (label != "Losses" or losses.damage_multiplier) else ""
        )
        return f"{label}: {damage_text}{format_casualties((losses,))}"
    if losses.target.is_lone:
        if losses.damage == 0:
            return f"{label}: {format_casualties((losses,))}"
        damage_text = "" if losses.damage is None else f" − {losses.damage:,}"
        condition_text = f", and {CONDITION_PHRASES[losses.conditions[-1]][0]}" if losses.conditions else ""
        hp_left = losses.hp_after + (losses.incapacitated_hp or 0)
        return f"{label}: {losses.hp_before:,} hp{damage_text} leaves **{hp_left:,}**{condition_text}."
    fallen, standing = losses.killed_count or 0, losses.standing_count or 0
    before = _format_hp_histogram(
        losses.histogram_before, fallen + sum(losses.condition_counts or ()) + standing, losses.hp_before
    )
    after = _format_hp_histogram(losses.histogram_after, standing, losses.hp_after) or "none"
    incapacitated_text = name_matching.format_list(f"**{phrase}**" for phrase in format_condition_counts(losses))
    if losses.damage == 0:
        return f"{label}: of {before}, {incapacitated_text or 'none fall'}, leaving {after}."
    damage_text = "the blow" if losses.damage is None else f"{losses.damage:,} damage{distribution_text}"
    order_text = (
        ", the most wounded first," if losses.histogram_before is None or len(losses.histogram_before) > 1 else ""
    )
    removed_text = f"**{fallen:,}**" + (f", and {incapacitated_text}" if incapacitated_text else "")
    return (
        f"{label}: {damage_text} on {before}{order_text} fells {removed_text}, leaving {after}."
        f"{_explain_excess_damage(losses)}"
    )


def _explain_rider_saves(save_result: e.SaveResult) -> str:
    """Explain how many saving throws the hits required, and how many failed."""
    against = f"against {RIDER_SAVES[save_result.rider][0]}" + (
        "" if save_result.score is None else f", needing {save_result.score}"
    )
    prefix = f"{save_result.rider.capitalize()}: "
    if save_result.failed_count is None:
        return f"{prefix}those that are hit save {against}."
    if not save_result.d20s and save_result.save_count is None:
        return (
            f"{prefix}each that is hit and not slain saves for each hit {against}: "
            f"**{save_result.failed_count:,}** fail."
        )
    if save_result.remaining_hits is not None:
        fraction_text = (
            f" × {save_result.rider_fraction[0]}/{save_result.rider_fraction[1]} of its attacks"
            if save_result.rider_fraction and save_result.rider_fraction[0] < save_result.rider_fraction[1]
            else ""
        )
        prefix += f"the hits that felled nobody ({format_decimal(save_result.remaining_hits)}){fraction_text} call for "
    save_count_text = "saves" if save_result.save_count is None else format_count(save_result.save_count, "save")
    if not save_result.d20s:
        return f"{prefix}no save."
    rolls = ", ".join(
        format_roll(d20, save_result.is_manual_roll and not index) for index, d20 in enumerate(save_result.d20s)
    )
    if save_result.target.is_lone:
        return (
            f"{prefix}{save_count_text} {against}: {rolls}, **{'failed' if save_result.failed_count else 'passed'}**."
        )
    method_text = "an ordinary roll" if (save_result.save_count or 3) <= 2 else "by thirds"
    return f"{prefix}{save_count_text} {against}: {rolls}, {method_text}: **{save_result.failed_count:,}** fail."


def _format_hp_histogram(histogram: HpHistogram | None, figure_count: int, total_hp: int) -> str:
    """Format `histogram`, or `figure_count` and `total_hp` if it is None."""
    if histogram is None:
        return f"{figure_count:,} with {total_hp:,} hp between them"
    return ", ".join(f"{count:,} at {figure_hp:,} hp" for figure_hp, count in histogram)


def _explain_excess_damage(losses: e.Losses) -> str:
    assert losses.hp_before is not None and losses.hp_after is not None
    if losses.excess_reason:
        return (
            f" The odd {losses.excess_damage:,} stays as a wound, since {_EXCESS_REASON_TEXTS[losses.excess_reason]}."
        )
    wasted = (losses.damage or 0) - (losses.hp_before - losses.hp_after - (losses.incapacitated_hp or 0))
    if wasted <= 0:
        return ""
    reason = "short of a whole figure" if losses.excess_damage and losses.standing_count else "more than the fallen had"
    return f" The other {wasted:,} is lost, being {reason}."
