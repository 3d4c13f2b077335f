"""Migration from format 2 to format 3, which adds the tables in `v3.sql` and renames stored fields.

Each constant renames the fields of one record type. Its keyword arguments are the format 2 keys of nested records.
"""

from bot.storage.migrations.json_paths import JsonObject, JsonSelector, Migration, RecordTransforms, build_key_renamer

# Games and saved armies

_DICE = build_key_renamer({"times": "multiplier"})
_ATTACK = build_key_renamer(dice=_DICE)
_ROUTINE = build_key_renamer(attacks=_ATTACK)
_POWER = build_key_renamer(
    {
        "catches": "affected_dice",
        "most_hd": "max_hd",
        "one_up_to": "single_target_max_hd",
        "negates": "save_negates",
        "penalty": "save_penalty",
        "lone_penalty": "lone_save_penalty",
        "frees": "cures_paralysis",
        "spell": "is_spell",
        "alongside": "with_attacks",
    },
    dice=_DICE,
    catches=_DICE,
)
_STATS = build_key_renamer(melee=_ROUTINE, missile=_ROUTINE, lance=_ROUTINE, powers=_POWER)
_STANDING_ORDER = build_key_renamer({"target": "target_id"})
_ORDER = build_key_renamer(
    {
        "target": "target_id",
        "behind": "screen_id",
        "targets": "target_count",
        "caught": "affected_count",
        "fresh": "is_new",
        "stamp": "issued_version",
        "then": "resume_order",
    },
    then=_STANDING_ORDER,
)
_UNIT = build_key_renamer(
    {
        "arrives": "arrival_round",
        "joined": "group_id",
        "behind": "screen_id",
        "came_from": "previous_place",
        "came_at": "engaged_screen_id",
        "came": "arrival_order",
        "held_by": "blocked_by_id",
        "entered": "manual_rolls",
        "chosen": "auto_target_id",
        "struck": "last_melee_target_id",
        "spent": "has_acted",
        "used": "power_use_counts",
        "used_last_round": "used_power_last_round",
        "struck_down": "incapacitated",
        "fate": "condition",
        "marks": "morale_thresholds_passed",
        "marks_waived": "morale_thresholds_waived",
        "checks_owed": "pending_morale_checks",
        "recovered": "recovered_count",
        "starting": "starting_count",
        "tally": "hp_histogram",
    },
    stats=_STATS,
    order=_ORDER,
)
_UNIT_REF = build_key_renamer({"lone": "is_lone", "fixed": "is_fixed"})
_BATTLEFIELD = build_key_renamer({"by": "goal_round"})
_BATTLE = build_key_renamer(
    {
        "banners": "side_colour_slots",
        "renamed": "side_aliases",
        "last_sides": "last_side_by_owner",
        "occasions": "ruling_roll_counts",
        "holders": "place_controllers",
        "won_by": "winner",
    },
    units=_UNIT,
    field=_BATTLEFIELD,
)
_TIMER = build_key_renamer(
    {
        "every": "period_seconds",
        "at": "time_of_day",
        "due": "deadline",
        "left": "remaining_seconds",
        "was_due": "paused_deadline",
        "paused": "pause_reason",
        "blocked": "is_blocked",
        "reminded": "reminder_sent",
        "idle_rounds": "idle_round_count",
    }
)
_READINESS = build_key_renamer(
    {
        "since": "opened_version",
        "confirmed": "confirmed_units",
        "reprieved": "extended_owners",
        "overdue": "is_overdue",
        "recalled": "owners_with_replies",
        "not_before": "earliest_roll_time",
        "rolls_at": "auto_roll_time",
        "called": "notified_owners",
        "summoned": "notified_reserves",
        "asked": "gm_notified",
    }
)
_NOTE = build_key_renamer(
    {
        "by": "author_mention",
        "name": "author_name",
        "holds": "blocks_round",
        "read": "is_read",
        "new_reply": "has_unseen_reply",
    },
    unit=_UNIT_REF,
)
_GAME = build_key_renamer(
    {
        "gms": "gm_ids",
        "ended": "is_ended",
        "ready": "readiness",
        "locked": "orders_locked",
        "last_entry": "last_entry_number",
        "serial": "turn_serial",
        "entries": "log_entry_count",
        "steps": "undo_step_count",
    },
    battle=_BATTLE,
    clock=_TIMER,
    ready=_READINESS,
    notes=_NOTE,
)
_ARMY = build_key_renamer(
    {"every": "period_seconds", "at": "time_of_day", "field": "battlefield", "holders": "place_controllers"},
    units=_UNIT,
    field=_BATTLEFIELD,
)

# Log entries

_SAVE_RESULT = build_key_renamer(
    {
        "spare": "remaining_hits",
        "share": "rider_fraction",
        "calls": "save_count",
        "entered": "is_manual_roll",
        "failed": "failed_count",
    },
    target=_UNIT_REF,
)
_LOSSES = build_key_renamer(
    {
        "grade": "strength_grade",
        "toll": "severity",
        "fallen": "killed_count",
        "fates": "conditions",
        "struck": "condition_counts",
        "taken": "damage_multiplier",
        "drained": "levels_drained",
        "standing": "standing_count",
        "before": "histogram_before",
        "after": "histogram_after",
        "struck_hp": "incapacitated_hp",
        "excess": "excess_damage",
        "kept": "excess_reason",
    },
    target=_UNIT_REF,
    saves=_SAVE_RESULT,
)
_WEAPON_RESULT = build_key_renamer(
    {
        "attacks": "attack_count",
        "need": "target_number",
        "edge": "weapon_modifier",
        "hits": "hit_count",
        "fallen": "killed_count",
        "struck": "incapacitated_count",
    },
    target=_UNIT_REF,
)
_TURN_UNDEAD_RESULT = build_key_renamer({"need": "target_number"})
_POWER_TARGET_RESULT = build_key_renamer(
    {
        "caught": "affected_count",
        "saved": "saved_count",
        "entered": "is_manual_roll",
        "resists": "always_saves",
        "times": "hits_per_figure",
        "once_more": "extra_hit_count",
    },
    target=_UNIT_REF,
    losses=_LOSSES,
)
_MORALE_ROLL = build_key_renamer({"entered": "is_manual_roll"})
_CLASH_ROLL = build_key_renamer(
    {
        "entered": "is_manual_roll",
        "bonus": "attack_bonus",
        "aim": "attack_modifiers",
        "guard": "ac_modifiers",
        "edge": "weapon_modifier",
        "engaged": "engaged_counts",
        "reduced": "reduced_counts",
        "size": "size_modifier",
        "average": "average_damage",
        "left": "hp_left",
        "halved": "is_halved",
    },
    unit=_UNIT_REF,
    target=_UNIT_REF,
    losses=_LOSSES,
)
_EVENTS_BY_KIND = {
    "area": build_key_renamer(
        {
            "first": "strikes_first",
            "unaffected": "is_unaffected",
            "users": "user_count",
            "catches": "affected_dice",
            "catch": "affected_per_user",
            "turning": "turn_undead",
            "each": "damage_per_figure",
            "entered": "is_manual_roll",
            "on_save": "damage_on_save",
            "victims": "target_results",
        },
        unit=_UNIT_REF,
        target=_UNIT_REF,
        turning=_TURN_UNDEAD_RESULT,
        victims=_POWER_TARGET_RESULT,
    ),
    "attack": build_key_renamer(
        {
            "missile": "is_missile",
            "charge": "is_charge",
            "first": "strikes_first",
            "last": "strikes_last",
            "holding": "is_holding",
            "drawn": "is_diverted",
            "around": "bypassed_screen",
            "flank": "is_flank",
            "ground": "terrain_modifiers",
            "width": "place_width",
            "drawn_off": "diverted_count",
            "entered": "is_manual_roll",
            "bonus": "attack_bonus",
            "aim": "attack_modifiers",
            "guard": "ac_modifiers",
            "edge": "weapon_modifier",
            "engaged": "engaged_counts",
            "reduced": "reduced_counts",
            "size": "size_modifier",
            "chances": "hit_chance_in_20",
            "figures": "figure_count",
            "striking": "attacker_count",
            "attacks": "attack_count",
            "unspent": "unused_attack_count",
            "hits": "hit_count",
            "valued": "damage_mode",
            "worth": "damage_per_hit",
            "rolled": "rolled_damage",
            "wounding": "damaging_attack_count",
            "drain": "drain_damage",
            "damage_entered": "is_manual_damage",
            "factors": "damage_factors",
            "each": "damage_per_figure",
            "landed_on": "damaged_figure_count",
            "blows": "weapon_results",
        },
        unit=_UNIT_REF,
        target=_UNIT_REF,
        around=_UNIT_REF,
        blows=_WEAPON_RESULT,
        losses=_LOSSES,
    ),
    "clash": build_key_renamer(
        {"thrusts": "rolls", "spare": "is_spared", "keeps": "winner_hp", "both_stand": "both_survive"},
        unit=_UNIT_REF,
        target=_UNIT_REF,
        winner=_UNIT_REF,
        thrusts=_CLASH_ROLL,
    ),
    "correction": build_key_renamer({"how": "change", "was": "previous_value"}, unit=_UNIT_REF),
    "enchantment": build_key_renamer(
        {
            "only_morale": "is_morale_only",
            "entered": "is_manual_roll",
            "amount": "healing_per_figure",
            "figures": "figure_count",
        },
        unit=_UNIT_REF,
        target=_UNIT_REF,
    ),
    "excused": build_key_renamer({"why": "reason"}, unit=_UNIT_REF),
    "expended": build_key_renamer(unit=_UNIT_REF, losses=_LOSSES),
    "harm": build_key_renamer({"entered": "is_manual_roll"}, unit=_UNIT_REF, target=_UNIT_REF, losses=_LOSSES),
    "heal": build_key_renamer(
        {
            "grade": "strength_grade",
            "regenerated": "is_regeneration",
            "raised": "revived_count",
            "standing": "standing_count",
        },
        unit=_UNIT_REF,
    ),
    "idle": build_key_renamer({"why": "reason"}, unit=_UNIT_REF, target=_UNIT_REF),
    "lapsed": build_key_renamer({"unused": "unused_rolls"}, unit=_UNIT_REF),
    "march": build_key_renamer({"way": "path"}, unit=_UNIT_REF, target=_UNIT_REF, followers=_UNIT_REF),
    "modifier": build_key_renamer(unit=_UNIT_REF),
    "morale": build_key_renamer({"capped": "is_score_capped"}, unit=_UNIT_REF, rolls=_MORALE_ROLL),
    "move": build_key_renamer({"how": "change"}, unit=_UNIT_REF, target=_UNIT_REF),
    "note": build_key_renamer(unit=_UNIT_REF),
    "thwarted": build_key_renamer({"why": "reason"}, unit=_UNIT_REF, target=_UNIT_REF),
    "took": build_key_renamer({"wins": "wins_battle"}, unit=_UNIT_REF),
}


def _rename_event_keys(event: JsonObject) -> None:
    _EVENTS_BY_KIND[event["kind"]](event)


_LOG_ENTRY = build_key_renamer(
    {"late": "late_owners", "unordered": "unordered_unit_ids", "strength": "side_strengths"}, events=_rename_event_keys
)

# Messages

_COUNTER = build_key_renamer({"share": "strength_fraction", "tie": "relation"})
_SIDE_GROUP = build_key_renamer({"banner": "colour_slot"}, stacks=_COUNTER)
_TILE = build_key_renamer(
    {"holder": "controller_colour_slot", "goal": "is_goal", "bands": "side_groups"}, bands=_SIDE_GROUP
)
_ARROW = build_key_renamer({"banner": "colour_slot"})
_IMAGE = build_key_renamer({"key": "label_key", "alt": "alt_text"}, rows=_TILE, arrows=_ARROW)
_COMPONENT_ID = build_key_renamer(
    {"verb": "action", "battle": "battle_id", "serial": "turn_serial", "about": "argument"}
)
_BUTTON = build_key_renamer({"handle": "component_id"}, handle=_COMPONENT_ID)
_SELECT_OPTION = build_key_renamer({"hint": "description", "chosen": "is_selected"})
_SELECT_MENU = build_key_renamer(
    {"prompt": "placeholder", "handle": "component_id"}, handle=_COMPONENT_ID, options=_SELECT_OPTION
)
_MESSAGE = build_key_renamer(
    {
        "card": "embed",
        "pings": "allowed_mentions",
        "file": "attachment",
        "picture": "image",
        "public": "is_public",
        "lapses": "expires_at",
    },
    buttons=_BUTTON,
    menus=_SELECT_MENU,
    picture=_IMAGE,
)
_DEFERRED_RESPONSE = build_key_renamer({"expires": "expires_at"})
_OUTBOX_MESSAGE = build_key_renamer(
    {"placeholder": "deferred_response", "marks_step": "annotates_step"},
    message=_MESSAGE,
    placeholder=_DEFERRED_RESPONSE,
)

transforms = RecordTransforms()
transforms.register_for(JsonSelector.from_records("game"))(_GAME)
transforms.register_for(JsonSelector.from_records("army"))(_ARMY)
transforms.register_for(JsonSelector.from_records("entry"))(_LOG_ENTRY)
transforms.register_for(JsonSelector.from_records("outgoing"))(_OUTBOX_MESSAGE)
transforms.register_for(JsonSelector.from_records("board"))(_MESSAGE)

MIGRATION = Migration(sql_file="v3.sql", transforms=transforms)
