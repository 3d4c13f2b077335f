"""Explains a clash: both rolls, and the winner's remaining hit points."""

from bot.render.details.rolls import explain_roll, explain_size, format_terms
from bot.render.formatting import escape_markdown, format_bold
from bot.render.report.casualties import format_casualties
from rules.model import events as e

_TIE_TEXTS = {
    False: "They have the same left, so both fall.",
    True: "They have the same left, so each keeps that share of its figures, and at least that of 1 hp.",
}


def explain_clash(event: e.ClashEvent) -> list[str | None]:
    lines: list[str | None] = []
    for roll in event.rolls:
        lines += [
            f"**{escape_markdown(roll.unit.name)} → {escape_markdown(roll.target.name)}**",
            explain_size(roll),
            explain_roll(roll),
        ]
        if roll.damage is not None:
            is_visible = roll.average_damage is not None and roll.margin is not None
            calculation = (
                f"{roll.average_damage} (average){format_terms((('margin', roll.margin or 0),))}, at least 0: "
                if is_visible
                else ""
            )
            remaining_text = (
                "" if roll.hp_left is None else f", which takes {roll.hp:,} hp a figure to {roll.hp_left:,}"
            )
            calculation += "halved by its defences, " if roll.is_halved else ""
            lines.append(f"Damage: {calculation}**{roll.damage:,}**{remaining_text}.")
    lines.append(_explain_victory(event, event.winner) if event.winner else _TIE_TEXTS[event.both_survive])
    return lines + [f"{escape_markdown(roll.target.name)}: {format_casualties((roll.losses,))}" for roll in event.rolls]


def _explain_victory(event: e.ClashEvent, winner: e.UnitRef) -> str:
    outcome = "is spared, and only takes the damage" if event.is_spared else "has more left, and wins"
    text = f"{format_bold(winner.name)} {outcome}."
    loser_roll, winner_roll = sorted(event.rolls, key=lambda roll: roll.target.id != winner.id)
    if event.winner_hp is None or loser_roll.hp_left is None or winner_roll.hp_left is None:
        return text
    # Only a lone winner subtracts the loser's hp
    loser_hp = max(0, winner_roll.hp_left) if event.winner_hp < loser_roll.hp_left else 0
    calculation = f"{loser_roll.hp_left:,} − the loser's {loser_hp:,} = " if loser_hp else ""
    minimum_note = ", the least that a winner keeps" if loser_roll.hp_left - loser_hp < 1 else ""
    text += f" It keeps {calculation}**{event.winner_hp:,}** hp{minimum_note}."
    if not winner.is_lone:
        figure_count = (loser_roll.losses.killed_count or 0) + (loser_roll.losses.standing_count or 0)
        text += f" So {figure_count:,} × {event.winner_hp:,}/{loser_roll.hp:,} stand, rounded up."
    return text
