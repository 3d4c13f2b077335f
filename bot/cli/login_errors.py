"""Classification of login and connection failures, and operator-facing messages for them."""

import aiohttp
import discord
from discord.gateway import ReconnectWebSocket

TOKEN_INSTRUCTIONS = (
    "Make an application at https://discord.com/developers/applications, open its Bot page, press Reset Token, "
    "and set DISCORD_TOKEN to that, in the environment or in a .env file here.\n"
    "To try Shieldwall without one: shieldwall demo"
)
LOGIN_ERRORS = (
    discord.LoginFailure,
    discord.ConnectionClosed,
    discord.PrivilegedIntentsRequired,
    discord.GatewayNotFound,
    discord.HTTPException,
    discord.app_commands.CommandSyncFailure,
    aiohttp.ClientError,
    ReconnectWebSocket,
    ConnectionError,
    TimeoutError,
)
_FATAL_CLOSE_CODES = (4004, 4012, 4013, 4014)  # token, API version and intents
_TOKEN_REJECTED_TEXT = f"Discord rejected the token.\n{TOKEN_INSTRUCTIONS}"
_UPGRADE_ADVICE = "Upgrade Shieldwall, and report this if it goes on."


def is_recoverable_error(error: BaseException) -> bool:
    """Return whether `error`, one of `LOGIN_ERRORS`, can clear without a change of token or program."""
    match _unwrap_error(error):
        case discord.LoginFailure() | discord.PrivilegedIntentsRequired() | discord.HTTPException(status=401):
            return False
        case discord.ConnectionClosed(code=close_code):
            return close_code not in _FATAL_CLOSE_CODES
        case discord.HTTPException(status=status, code=code):
            return status >= 500 or status == 429 or not code
    return True


def _unwrap_error(error: BaseException) -> BaseException:
    return error.__cause__ if isinstance(error, discord.GatewayNotFound) and error.__cause__ else error


def format_login_error(error: BaseException) -> str:
    """Return the cause of `error`, one of `LOGIN_ERRORS`, and what the operator should do about it."""
    match error := _unwrap_error(error):
        case discord.LoginFailure() | discord.HTTPException(status=401):
            return _TOKEN_REJECTED_TEXT
        case discord.ConnectionClosed(code=4004):
            return (
                f"Discord rejected the token (close code 4004), as it does once a token is reset.\n{TOKEN_INSTRUCTIONS}"
            )
        case discord.ConnectionClosed(code=4010 | 4011):
            return f"Discord wants a different number of shards (close code {error.code})."
        case discord.ConnectionClosed() if error.code in _FATAL_CLOSE_CODES:
            return f"Discord ended the connection for good (close code {error.code}). {_UPGRADE_ADVICE}"
        case discord.PrivilegedIntentsRequired():
            return f"Discord refused the bot's intents (close code 4014), though none is privileged. {_UPGRADE_ADVICE}"
        case discord.app_commands.CommandSyncFailure():
            return f"Discord refused the slash commands. {_UPGRADE_ADVICE}\n{error}"
        case discord.HTTPException():
            return _format_http_error(error)
        case aiohttp.ClientSSLError():
            return (
                "Cannot make a secure connection to Discord. Check this machine's clock and root certificates, "
                "and any proxy in between."
            )
    return f"Cannot reach Discord ({type(error).__name__}). Check the network."


def _format_http_error(error: discord.HTTPException) -> str:
    if error.status >= 500:
        return f"Discord itself is failing (HTTP {error.status}). See https://discordstatus.com."
    if error.status == 429:  # discord.py waits out an ordinary rate limit, so this is an IP ban
        return (
            "Discord has blocked this machine's address for too many requests (HTTP 429). "
            "On a shared host, another program may be the cause."
        )
    if not error.code:  # not from Discord's API, so the text may be a whole HTML page
        return f"Discord, or a proxy or firewall on the way, turned this machine away (HTTP {error.status})."
    return f"Discord refused to let the bot start (HTTP {error.status}, code {error.code}): {error.text}"
