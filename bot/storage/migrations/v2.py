"""Migration from format 1 to format 2. Transforms run in definition order, each on the previous one's output."""

from bot.storage.migrations.json_paths import JsonObject, JsonSelector, Migration, RecordTransforms

GAMES = JsonSelector.from_records("game")  # including those in undo steps
BATTLES = GAMES.select_children("battle")
ARMIES = JsonSelector.from_records("army")  # including previous versions
UNITS = (BATTLES | ARMIES).select_children("units")
ORDERS = UNITS.select_children("order")
STATS = UNITS.select_children("stats")
EVENTS = JsonSelector.from_records("entry").select_children("events")
OUTBOX_MESSAGES = JsonSelector.from_records("outgoing")

transforms = RecordTransforms()
_AREA_POWER_NAME = "area attack"


@transforms.register_for(STATS)
def infer_derived_stats(stats: JsonObject) -> None:
    """Set `stats["derived"]` to the stats that equal their hit-dice default.

    Format 1 did not record which stats were entered. Saves count as derived if hit points do.
    """
    hd = stats["hd"]
    default_hp = max(1, (hd["whole"] * 9 // 2 or 2) + hd["modifier"])
    rank = max(1, hd["whole"] + (hd["modifier"] > 0))
    derived_by_stat = {
        "hp": stats["hp"] == default_hp,
        "attack": stats["attack"] == (rank - 1 if rank <= 7 else min(14, 3 + rank // 2)),
        "saves": stats["hp"] == default_hp,
    }
    stats["derived"] = [stat for stat, is_derived in derived_by_stat.items() if is_derived]


@transforms.register_for(BATTLES)
def add_last_sides(battle: JsonObject) -> None:
    """Record each owner's side.

    An owner with units on several sides is omitted, and has no side once they are all out of play.
    """
    sides_by_owner: dict[str, set[str]] = {}
    for unit in battle["units"]:
        if unit["owner"]:
            sides_by_owner.setdefault(unit["owner"], set()).add(unit["side"])
    battle["last_sides"] = {
        owner: owner_sides.pop() for owner, owner_sides in sides_by_owner.items() if len(owner_sides) == 1
    }


@transforms.register_for(STATS)
def convert_area_attack_to_power(stats: JsonObject) -> None:
    if area := stats.pop("area"):
        catches = {"terms": [], "modifier": area["catches"], "times": 1}
        stats["powers"] = [area | {"name": _AREA_POWER_NAME, "kinds": ["magic"], "catches": catches}]


@transforms.register_for(UNITS)
def convert_area_use_counts(unit: JsonObject) -> None:
    use_count, powers = unit.pop("area_used"), unit["stats"].get("powers")
    unit["used"] = [[_AREA_POWER_NAME, use_count]] if use_count and powers and powers[0]["uses"] else []
    unit["used_last_round"] = unit.pop("area_last_round")


@transforms.register_for(ORDERS)
def convert_area_order(order: JsonObject) -> None:
    if order["action"] == "area":
        order |= {"action": "power", "power": _AREA_POWER_NAME}


@transforms.register_for(STATS)
def set_unlimited_hero_front(stats: JsonObject) -> None:
    """Change a hero's `front` from None to 0 (unlimited), because None selects the default hero front in format 2."""
    if "hero" in stats["traits"] and stats["front"] is None:
        stats["front"] = 0


@transforms.register_for(EVENTS.filter_by("kind", "idle"))
def rename_magic_idle_reason(event: JsonObject) -> None:
    if event["why"] == "magic":
        event["why"] = "immune"


@transforms.register_for(GAMES)
def convert_readiness_to_per_unit(game: JsonObject) -> None:
    """Convert readiness from per owner to per unit, keeping any scheduled roll time and marking owners as notified."""
    old_readiness, timer = game["ready"], game["clock"]
    rolls_automatically = timer["when_ready"] == "roll" or (timer["every"] and not timer["when_ready"])
    owned_units = [unit for unit in game["battle"]["units"] if unit["owner"] and unit["status"] == "fighting"]
    game["ready"] = {
        "confirmed": {
            unit["id"]: {"owner": unit["owner"], "side": unit["side"]}
            for unit in owned_units
            if unit["owner"] in old_readiness["owners"]
        },
        "called": list(dict.fromkeys(unit["owner"] for unit in owned_units)),
        "rolls_at": old_readiness["act_at"] if rolls_automatically else None,
        "asked": old_readiness["asked"],
    }


@transforms.register_for(GAMES)
def move_notes_to_game(game: JsonObject) -> None:
    """Move unit notes into `game["notes"]`.

    The author is the unit's owner, or unknown for a role or an earlier note.
    """
    battle = game["battle"]
    notes = [
        {
            "round": note["round"],
            "unit": {"id": "", "name": note["unit"], "side": ""},
            "text": note["text"],
            "read": True,
        }
        for note in game["notes"]
    ]
    notes += [
        {
            "round": battle["round"] + 1,
            "unit": {key: unit[key] for key in ("id", "name", "side")},
            "text": unit["note"],
            "by": None if "&" in (unit["owner"] or "") else unit["owner"],
        }
        for unit in battle["units"]
        if unit["note"]
    ]
    game["notes"] = [note | {"number": number} for number, note in enumerate(notes, 1)]


@transforms.register_for(UNITS)
def remove_unit_note(unit: JsonObject) -> None:
    del unit["note"]


@transforms.register_for(OUTBOX_MESSAGES)
def clear_deferred_response(outbox_message: JsonObject) -> None:
    """Clear the deferred response, which has no message id in format 1, so that the message is sent to the channel."""
    outbox_message["placeholder"] = None


MIGRATION = Migration(sql_file="v2.sql", transforms=transforms)
