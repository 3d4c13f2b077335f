"""Formatting and parsing of user and role mentions."""

import pytest

from rules.model.mentions import format_role_mention, format_user_mention, is_mention, is_role_mention, parse_mention_id


def test_user_and_role_mentions_round_trip():
    user, role = format_user_mention(12), format_role_mention(34)
    assert (user, role) == ("<@12>", "<@&34>")
    assert is_mention(user) and is_mention(role)
    assert is_role_mention(role) and not is_role_mention(user)
    assert (parse_mention_id(user), parse_mention_id(role)) == (12, 34)


@pytest.mark.parametrize("text", ["", "12", "@everyone", "<@>", "<#12>", "<@12> <@34>", f"<@{'9' * 21}>"])
def test_other_text_is_not_a_mention(text):
    assert not is_mention(text)
    with pytest.raises(ValueError, match="mention must be"):
        parse_mention_id(text)
