"""Parses and formats the terms of one power, such as `3d6 fire catches 5 save breath half 2 uses`, in any order."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from rules.dice.notation import Dice, convert_range_to_dice, parse_dice
from rules.errors import UserError, quote_input, validate_range
from rules.model import limits, name_matching
from rules.model.damage_types import POWER_CONDITIONS, DamageType
from rules.model.hit_dice import HitDice
from rules.model.power import DEFAULT_AFFECTED_COUNT, DEFAULT_POWER_NAME, MAX_REACH, Power
from rules.parsing.values import DICE_REGEX, normalize_text, parse_hit_dice, parse_integer, parse_save_category

EXAMPLE_POWER = "catapult: 3d6 catches 5 no save"
DAMAGE_TYPES: tuple[DamageType, ...] = get_args(DamageType)
_EFFECTS_BY_KEYWORD = {
    effect: effect for effect in ("missiles", "turn", "bless", "blight", "cure", "ruling", *POWER_CONDITIONS)
} | {
    word: effect
    for effect, words in {
        "missiles": "missile",
        "cure": "cures heal heals healing",
        "poisoned": "poison poisons",
        "slain": "slay slays kill kills death die",
        "paralysed": "paralysis paralyse paralyses paralyze paralyzes paralyzed",
        "sickened": "sickness",
        "asleep": "sleep",
        "held": "hold helpless",
        "charmed": "charm charms",
        "petrified": "petrification petrify petrifies stone",
        "terrified": "fear fled flee",
    }.items()
    for word in words.split()
}
_WITH_ATTACKS_TERMS = {"melee": "as well as melee", "any": "as well as attacks"}
_FLAG_FIELDS = {"spell": "is_spell", "frees": "cures_paralysis"}
_STOP_WORDS = {"a", "and", "damage", "each", "figure", "figures", "for", "of", "only", "or", "to", "with"}
_OTHER_KEYWORDS = ("catches", "save", "half", "negates", "uses", "reach", "living", "persons", "spell", "frees")
_HIT_DICE_REGEX = r"(1/2|\d{1,4}(?:[+-]\d{1,2})?)"
_USES_REGEX = r"\b(\d+) ?(?:uses?|charges?|times|/day|a day|per day)\b|\buses? (\d+)"
_SAVE_REGEX = r"\bsaves? (?:(?:vs?\.?|versus|against) )?(?!(?:for|half|negates|or|at)\b)([a-z]+)"


class _TermScanner:
    """Removes each term from the text as it is matched, so that `remainder` is the unparsed text."""

    def __init__(self, text: str) -> None:
        self.remainder = re.sub(r"[,()]", " ", re.sub(r"(?<=\d),(?=\d{3}\b)", "", normalize_text(text)))

    def consume_match(self, pattern: str) -> str | None:
        """Remove the first match of `pattern`.

        Return its first non-empty group or else the whole match, or None if there is no match.
        """
        self.remainder = " ".join(self.remainder.split())
        if not (match := re.search(pattern, self.remainder)):
            return None
        self.remainder = f"{self.remainder[: match.start()]} {self.remainder[match.end() :]}"
        return next((group for group in match.groups() if group), match[0])


def apply_terms(base: Power, text: str, level: int, *, is_base_complete: bool = False, verbatim: bool = False) -> Power:
    """Return `base` with the terms in `text` applied, for a caster of `level`.

    If `is_base_complete` is true, `text` need not give damage. If `verbatim` is true, as for an export, terms that have
    no effect are accepted.
    """
    scanner = _TermScanner(text)
    fields = (
        _parse_target_terms(scanner)
        | _parse_usage_terms(scanner)
        | _parse_save_terms(scanner, base)
        | _parse_amount_terms(scanner, level)
    )
    fields |= _parse_keyword_terms(scanner, base, text)
    if fields.get("is_spell"):
        fields.setdefault("uses", 1)
    if fields.get("effect") in ("turn", "bless", "blight", *POWER_CONDITIONS):
        fields.setdefault("dice", None)
    power = replace(base, **fields)
    if reason := _find_validation_error(power, has_amount=is_base_complete or "dice" in fields):
        raise UserError(f"The power {quote_input(power.name)} {reason}.")
    if not verbatim and (reason := _find_ineffective_term_error(power, fields, text)):
        raise UserError(f"The power {quote_input(power.name)} {reason}. Leave that term out.")
    negates = power.save_negates and power.save is not None and power.effect in ("damage", "missiles")
    return replace(power, save_negates=negates, level=level if power.effect == "turn" else 0)


def _parse_target_terms(scanner: _TermScanner) -> dict[str, Any]:
    """Consume the terms for which and how many figures are affected, and return them as Power fields."""
    fields: dict[str, Any] = {}
    if single_target_limit := scanner.consume_match(rf"\bor one of {_HIT_DICE_REGEX}(?: ?hd)?"):
        fields["single_target_max_hd"] = parse_hit_dice(single_target_limit)
    if inclusive_limit := scanner.consume_match(
        rf"\bup to {_HIT_DICE_REGEX} ?hd\b|{_HIT_DICE_REGEX} ?hd or (?:less|fewer)"
    ):
        fields["max_hd"] = parse_hit_dice(inclusive_limit)
    if exclusive_limit := scanner.consume_match(r"\bunder (\d{1,4}) ?hd\b"):
        fields["max_hd"] = HitDice(validate_range("Hit dice", int(exclusive_limit), 1, limits.MAX_HIT_DICE), -1)
    amount_regex = rf"{DICE_REGEX}(?:x\d+)?|\d+"
    hit_dice_amount = scanner.consume_match(rf"\bcatch(?:es|ing)? ({amount_regex}) ?(?:hd|hit dice)\b")
    if affected_amount := hit_dice_amount or scanner.consume_match(
        rf"\bcatch(?:es|ing)? ({amount_regex})|\b({amount_regex}) (?:caught|figures?|targets?)"
    ):
        fields |= {"affected_dice": _parse_affected_dice(affected_amount), "by_hit_dice": bool(hit_dice_amount)}
    if creature_type := scanner.consume_match(r"\b(?:living|persons?)\b"):
        fields["affects"] = "living" if creature_type == "living" else "persons"
    return fields


def _parse_affected_dice(text: str) -> Dice:
    if "d" not in text:
        return Dice(modifier=parse_integer("Figures caught", text, 1, limits.MAX_FIGURES))
    dice = parse_dice(text)
    validate_range(f"The fewest that {dice} catches", dice.minimum, 1, limits.MAX_FIGURES)
    return dice


def _parse_usage_terms(scanner: _TermScanner) -> dict[str, Any]:
    """Consume the terms for reach, uses and `as well as`, and return them as Power fields."""
    fields: dict[str, Any] = {}
    if reach := scanner.consume_match(r"\breach(?:es)? (\d+)"):
        fields["reach"] = parse_integer("Reach", reach, 0, MAX_REACH)
    if uses := scanner.consume_match(rf"{_USES_REGEX}|(?<!\w)x ?(\d+)\b") or scanner.consume_match(
        r"\b(?:once|twice)(?: a day)?\b"
    ):
        use_count = "1" if uses.startswith("once") else "2" if uses.startswith("twice") else uses
        fields["uses"] = parse_integer("Uses", use_count, 1, limits.MAX_ROUND_NUMBER)
    elif scanner.consume_match(r"\b(?:no limit|unlimited|at will)\b"):
        fields["uses"] = None
    if attack_keyword := scanner.consume_match(r"\bas well as (?:its )?(melee|attacks?)\b"):
        fields["with_attacks"] = "melee" if attack_keyword == "melee" else "any"
    return fields


def _parse_save_terms(scanner: _TermScanner, base: Power) -> dict[str, Any]:
    """Consume the saving throw terms, and return them as Power fields."""
    if scanner.consume_match(r"\bno save\b|\bsave none\b"):
        return {"save": None, "save_penalty": 0, "lone_save_penalty": 0}
    fields: dict[str, Any] = {}
    if lone_penalty := scanner.consume_match(r"\bat ([+-]\d\d?) (?:if )?alone\b"):
        fields["lone_save_penalty"] = -int(lone_penalty)
    if penalty := scanner.consume_match(r"\bat ([+-]\d\d?)\b"):
        fields["save_penalty"] = -int(penalty)
    save = scanner.consume_match(_SAVE_REGEX) or (scanner.consume_match(r"\bsave(?= or die\b)") and "death")
    if outcome := scanner.consume_match(r"\b(?:negates|none|nothing|half)\b"):
        fields["save_negates"] = outcome != "half"
    if save:
        fields["save"] = parse_save_category(save)
    elif (scanner.consume_match(r"\bsaves?\b") or fields) and not base.save:
        raise UserError(
            f"Name the save against {quote_input(base.name)}: save death, wands, paralysis, breath or spells."
        )
    return fields


def _parse_amount_terms(scanner: _TermScanner, level: int) -> dict[str, Any]:
    """Consume the damage or healing amount, and return it as the `dice` field.

    None means the user's current hit points.
    """
    if dice_per_level := scanner.consume_match(r"(?<![\w+-])(\d{0,9}d\d{1,9})(?: a | per | ?/ ?)level\b"):
        count, faces = parse_dice(dice_per_level).terms[0]
        return {"dice": parse_dice(f"{count * level}d{faces}")}
    if range_text := scanner.consume_match(r"(?<![\w+-])\d{1,3}-\d{1,4}\b"):
        return {"dice": convert_range_to_dice(*map(int, range_text.split("-")))}
    if amount := scanner.consume_match(rf"(?<![\w+-])({DICE_REGEX}(?:x\d+)?|\d+\b)(?: ?hp\b)?"):
        dice = parse_dice(amount)
        validate_range("The most that a power deals", dice.maximum, 1, limits.MAX_FIGURES * limits.MAX_HIT_POINTS)
        return {"dice": dice}
    return {"dice": None} if scanner.consume_match(r"\b(?:current )?(?:hp|hit points)\b") else {}


def _parse_keyword_terms(scanner: _TermScanner, base: Power, text: str) -> dict[str, Any]:
    """Parse the remaining single-word terms into Power fields. Raise UserError for an unknown word."""
    mundane = scanner.consume_match(r"\b(?:not magic(?:al)?|non-?magic(?:al)?|mundane)\b")
    words = [
        word for word in re.findall(r"[^ .]+", scanner.remainder.replace("magical", "magic")) if word not in _STOP_WORDS
    ]
    keywords = [*_EFFECTS_BY_KEYWORD, *DAMAGE_TYPES, *_OTHER_KEYWORDS]
    if unknown_word := next(
        (word for word in words if word not in (*_EFFECTS_BY_KEYWORD, *DAMAGE_TYPES, *_FLAG_FIELDS)), None
    ):
        suggestions = [
            word
            for word in name_matching.list_similar_names(unknown_word, keywords)
            if word != unknown_word and len(unknown_word) > 2
        ][:1]
        hint = f"Did you mean {suggestions[0]}?" if suggestions else f"Write a power like {EXAMPLE_POWER}."
        raise UserError(
            f"I cannot read {quote_input(unknown_word)} in {quote_input(f'{base.name}: {text.strip()}')}. {hint}"
        )
    fields: dict[str, Any] = {field: True for keyword, field in _FLAG_FIELDS.items() if keyword in words}
    if len(effects := sorted({_EFFECTS_BY_KEYWORD[word] for word in words if word in _EFFECTS_BY_KEYWORD})) > 1:
        raise UserError(
            f"A power has one effect, and {quote_input(base.name)} has {name_matching.format_list(effects)}."
        )
    if effects:
        fields["effect"] = effects[0]
    is_magic = "spell" in words or "magic" in words or ("magic" in base.kinds and not mundane)
    other_types = {*words} & {*DAMAGE_TYPES} - {"magic"} or {*base.kinds} - {"magic"}
    return fields | {"kinds": tuple(sorted(other_types | {"magic"} if is_magic else other_types))}


def _find_validation_error(power: Power, *, has_amount: bool) -> str | None:
    """Return the reason that `power` is invalid, or None if it is valid."""
    if power.effect == "damage" and not has_amount:
        return f"needs damage or an effect, like {EXAMPLE_POWER}, or web: held catches 6 save wands"
    if power.effect in ("cure", "missiles") and not power.dice:
        return f"needs dice, like {power.effect} 1d6+1"
    if power.dice and power.effect not in ("damage", "cure", "missiles"):
        return f"has both dice and the effect {power.effect}. Keep one; for how many it affects, write catches 2d4"
    if power.single_target_max_hd and not power.max_hd:
        return "needs a limit before “or one of”, like up to 4 HD or one of 4+1"
    if power.needs_ruling and power.with_attacks:
        return "is left to the GM, so it cannot come as well as an attack"
    if power.is_beneficial and power.with_attacks:
        return "helps a friend, so it cannot come as well as an attack"
    return None


def _find_ineffective_term_error(power: Power, fields: dict[str, Any], text: str) -> str | None:
    """Return the reason that a term in `text` does not apply to the effect of `power`, or None if all terms apply."""
    neutral_values = (Dice(modifier=1), Power.affected_dice)
    if not power.affects_figure_count and fields.get("affected_dice", Power.affected_dice) not in neutral_values:
        scope = "one figure" if power.effect == "cure" else "a whole unit"
        return f"works on {scope}, so it cannot catch {power.affected_dice}"
    if power.effect not in ("damage", "missiles") and re.search(r"\bhalf\b", text.lower()):
        return "deals no damage, so a save cannot halve it"
    if power.is_beneficial and fields.get("save"):
        return "helps a friend, so there is no save against it"
    return None


def format_terms(power: Power) -> Iterator[str]:
    """Yield the terms that describe every field of `power` except its name and level."""
    if power.is_spell:
        yield "spell"
    if power.effect != "damage":
        yield power.effect
    if power.dice or power.effect == "damage":
        yield str(power.dice or "hp")
    if power.cures_paralysis:
        yield "frees"
    if power.kinds:
        yield " ".join(power.kinds)
    if power.affects_figure_count or power.by_hit_dice or power.affected_dice != Power.affected_dice:
        yield f"catches {power.affected_dice}{' HD' * power.by_hit_dice}"
    if power.affects != "any":
        yield power.affects
    if max_hit_dice := power.max_hd:
        yield (
            f"under {max_hit_dice.whole} HD"
            if max_hit_dice.whole and max_hit_dice.modifier == -1
            else f"up to {max_hit_dice} HD"
        )
    if power.single_target_max_hd:
        yield f"or one of {power.single_target_max_hd}"
    if power.save or not power.is_beneficial:
        yield _format_save_term(power)
    if power.with_attacks:
        yield _WITH_ATTACKS_TERMS[power.with_attacks]
    yield f"reach {power.reach}"
    yield f"x{power.uses}" if power.uses else "no limit"


def _format_save_term(power: Power) -> str:
    if not power.save:
        return "no save"
    outcome = (" negates" if power.save_negates else " half") if power.effect in ("damage", "missiles") else ""
    penalties = ((power.save_penalty, ""), (power.lone_save_penalty, " alone"))
    return f"save {power.save}{outcome}" + "".join(f" at {-amount:+}{suffix}" for amount, suffix in penalties if amount)


def parse_area_attack(text: str) -> Power:
    """Parse an area attack such as `6d6 catches 15 save spells half 1 use`.

    Unknown words are ignored, because there is no power name that could be misspelled.
    """
    scanner = _TermScanner(text)
    catches = scanner.consume_match(r"\bcatch(?:es|ing)? (\d+)|\b(\d+) (?:caught|figures?|targets?)")
    uses = scanner.consume_match(_USES_REGEX) or (scanner.consume_match(r"\bonce\b") and "1")
    no_save = scanner.consume_match(r"\bno save\b|\bsave none\b")
    save = scanner.consume_match(_SAVE_REGEX)
    negates = scanner.consume_match(r"\b(?:negates|none|nothing)\b")
    amount = scanner.consume_match(rf"(?<![\w+-]){DICE_REGEX}(?: ?x ?\d+)?|\b\d+\b") or scanner.consume_match(
        r"\bhp\b|\bhit points\b"
    )
    if not amount or re.search(r"\d", scanner.remainder):
        raise UserError(
            f"I cannot read {quote_input(text)} as an area attack. "
            "Write it like: 6d6 catches 15 save spells half 1 use (or hp for the attacker's hit points)."
        )
    if not save and not no_save and (negates or re.search("breath|half|save", scanner.remainder)):
        save = "breath"
    return Power(
        name=DEFAULT_POWER_NAME,
        kinds=tuple(
            sorted(
                damage_type
                for damage_type in DAMAGE_TYPES
                if damage_type == "magic" or damage_type in scanner.remainder.split()
            )
        ),
        dice=None if amount.startswith("h") else parse_dice(amount),
        affected_dice=_parse_affected_dice(catches or str(DEFAULT_AFFECTED_COUNT)),
        save=parse_save_category(save) if save else None,
        save_negates=bool(negates and save),
        uses=parse_integer("Uses", uses, 1, limits.MAX_ROUND_NUMBER) if uses else None,
    )
