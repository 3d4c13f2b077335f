"""Commands that need no battle: dice, the bestiary and help."""

from random import SystemRandom

from bot.message import Message
from bot.render.help import ALL_TOPICS, render_help
from bot.render.unit_card import render_creature_card
from bot.services.request_context import RequestContext
from rules.armies import bestiary, troop_equipment, troop_names
from rules.armies.characters import Character
from rules.dice.notation import parse_dice
from rules.model import name_matching


async def roll_dice(_: RequestContext, notation: str, *, secret: bool) -> Message:
    dice = parse_dice(notation)
    faces = [sign * SystemRandom().randint(1, sides) for sign, sides in dice.individual_dice]
    faces_text = (
        f" ({', '.join(map(str, faces))})" if faces and (len(faces) > 1 or dice.modifier or dice.multiplier > 1) else ""
    )
    return Message(
        f"🎲 {dice}{faces_text}: **{(sum(faces) + dice.modifier) * dice.multiplier:,}**", is_public=not secret
    )


async def show_creature(_: RequestContext, name: str) -> Message:
    troop_name = None if bestiary.match_creature_names(name) else troop_names.parse_troop_name(name)
    if troop_name and not isinstance(troop_name.base, Character):
        return render_creature_card(troop_equipment.build_troop(troop_name))
    return render_creature_card(bestiary.resolve_creature(name))


async def show_help_topic(request: RequestContext, topic: str | None, page: int = 1) -> Message:
    topic = name_matching.resolve_name("help topic", topic or "start", ALL_TOPICS)
    return render_help(topic, request.command_ids, page)
