"""Discord mentions, which identify a unit's owner: `<@123>` for a user and `<@&123>` for a role."""

import re

_MENTION_PATTERN = re.compile(r"<@&?(\d{1,20})>")


def format_user_mention(user_id: int) -> str:
    return f"<@{user_id}>"


def format_role_mention(role_id: int) -> str:
    return f"<@&{role_id}>"


def is_mention(text: str) -> bool:
    return bool(_MENTION_PATTERN.fullmatch(text))


def is_role_mention(mention: str) -> bool:
    return mention.startswith("<@&")


def parse_mention_id(mention: str) -> int:
    """Return the user or role id in `mention`. Raise `ValueError` if it is not a mention."""
    if match := _MENTION_PATTERN.fullmatch(mention):
        return int(match[1])
    raise ValueError(f"mention must be <@id> or <@&id>, not {mention!r}")


def find_user_mentions(text: str) -> tuple[str, ...]:
    """Return the distinct user mentions in `text`, in order."""
    mentions = dict.fromkeys(match[0] for match in _MENTION_PATTERN.finditer(text))
    return tuple(mention for mention in mentions if not is_role_mention(mention))
