"""When on PYTHONPATH, redirects discord.py to the fake Discord server before the program starts.

It fails closed: the token is set last, so a process that is not redirected cannot log in.
"""

import os
import sys

try:
    PORT = int(os.environ["FAKE_DISCORD_PORT"])

    def reject_other_addresses(event, arguments):
        address = arguments[1] if event == "socket.connect" else arguments if event == "socket.getaddrinfo" else None
        if isinstance(address, tuple) and address[:2] != ("127.0.0.1", PORT):
            raise PermissionError(f"{address[:2]} is not the fake Discord server")

    sys.addaudithook(reject_other_addresses)

    import yarl
    from discord.gateway import DiscordWebSocket
    from discord.http import Route

    assert Route.BASE and DiscordWebSocket.DEFAULT_GATEWAY  # if these were renamed, setting them would have no effect
    Route.BASE = f"http://127.0.0.1:{PORT}/api/v10"
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://127.0.0.1:{PORT}/gateway")
    os.environ["DISCORD_TOKEN"] = os.environ["FAKE_DISCORD_TOKEN"]
except BaseException as error:  # Python would only print the error and continue
    print(f"Not redirected: {error!r}", file=sys.stderr, flush=True)
    os._exit(70)
