"""Generates a database fixture that contains every type of stored data, for testing later releases' migrations.

Run it from the release's checkout:
`python -m tests.storage.generate_fixture tests/storage/released/format-N-campaign.db`.
It also writes a JSON file of that release's CSV exports next to the database.
"""

import asyncio
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import asynccontextmanager, closing
from pathlib import Path
from unittest.mock import patch

from tests.support.bot_harness import open_harness

# One channel each, in addition to the harness's default channel
METHODS = ("attack-roll", "multiply", "margin", "every-blow")
SECRET_NOTE = "hold the postern"
ARMY_CSV = b"""name,side,count,ac,hd,hp,damage,missile,area,morale,traits,front,hidden,arrives,joined,modifiers,special
Gate Guard,Keep,400,4,1,8,pike 1d8,,,9,,6,,,,,
Knight,Keep,1,0,9,900,sword 1d8+2,,,,"hero, magic",,,,Gate Guard,,
Archers,Keep,60,6,1,8,none,longbow 1d6,,11,out-of-reach,,,,,walls (ac +4),
Gatehouse,Keep,1,-9,20,9000,none,,,12,,,,,,,
Riders,Keep,20,3,2,9,sword 1d8 or lance 1d6,,,9,,,yes,,,,
Orcs,Horde,900,6,1,8,axe 1d6,,,11,first-strike,,,,,"drums (morale +1, 9 rounds)",
Dragon,Horde,1,-1,10**,900,claw 1d8/claw 1d8/bite 4d8,,3d6 catches 9 save breath half 3 uses,12,,,,,,,flies
Wights,Horde,30,5,3*,13,touch 1d4,,,12,needs-magic,,,,,,energy drain
Giant,Horde,1,4,1,900,club 2d8,,,12,,,,,,,
Wolves,Horde,9,7,2+2,11,bite 1d6,,,6,,,,20,,,
Scouts,Keep,8,7,1,4,1d6,,,7,,,,,,,
Goblins,Horde,6,7,1-1,3,1d6,,,7,,,,,,,
"""


@asynccontextmanager
async def open_campaign(database_path, elapsed_seconds=0):
    """Open a harness with the fixture's channels.

    simcord's ids are deterministic, so they match those in the fixture.
    """
    channels = {}

    def create_channels(env):
        channels.update({method: env.guild.create_text_channel(method) for method in METHODS})
        env.backend.advance_clock(elapsed_seconds)

    async with open_harness(database_path, before_start=create_channels) as harness:
        harness.channels = {"field": harness.channel, **channels}
        yield harness


async def _set_up_battle(harness, **options):
    await harness.start_battle({"morale": "bx", "damage": "rolled", "player_dice": True}, name="The siege", **options)
    await harness.run_command("army import", file=("army.csv", ARMY_CSV))
    for unit, owner in (("Gate Guard", harness.player1), ("Knight", harness.player1), ("Orcs", harness.player2)):
        await harness.run_command("unit edit", unit=unit, owner=owner)
    await harness.run_command("gm deadline", pause=False)


async def _generate_all_event_types(harness, method):
    await _set_up_battle(harness, method=method, deadline="24h" if method == "margin" else "off")
    await harness.run_command("battle rules", fog="off")  # under fog the modifier would be secret and not logged
    await harness.run_command("gm modifier", unit="Gate Guard", reason="banner", attack=1, rounds=5)
    await harness.run_command("battle rules", fog="stats")
    await harness.run_command("gm damage", unit="Orcs", amount="123")
    await harness.run_command("gm heal", unit="Orcs", figures=2)
    await harness.run_command("gm damage", unit="Wights", amount="2d6", caught=4, save="spells", by="Knight")
    await harness.run_command("gm morale", unit="Archers", action="check")
    await harness.run_command("roll clash", unit="Scouts", target="Goblins")
    await harness.run_command("unit split", unit="Orcs", count=100, name="Rearguard")
    await harness.run_command("order", unit="Rearguard", action="withdraw", by=harness.player2)
    await harness.run_command("order", unit="Gate Guard", target="Orcs", note=SECRET_NOTE, by=harness.player1)
    await harness.run_command("order", unit="Dragon", action="area", target="Gate Guard")
    await harness.roll_round()
    await harness.run_command("battle rules", fog="numbers")
    await harness.run_command("order", unit="Riders", action="charge", target="Orcs")
    await harness.roll_round()


async def _populate_database(harness):
    """Leave each channel in a different state.

    Discord returns errors during the last commands, so messages stay pending.
    """
    for method in METHODS:
        harness.channel = harness.channels[method]
        await _generate_all_event_types(harness, method)
    harness.channel = harness.channels["field"]
    await _set_up_battle(harness, deadline="24h")
    await harness.run_command("army save", name="Siege")
    await harness.run_command("army save", name="Garrison", side="Keep")
    await harness.run_command("order", unit="Dragon", action="area", target="Gate Guard")
    await harness.roll_round()
    await harness.run_command("army save", name="Garrison", side="Keep")

    for route in (("POST", "/channels/*/messages"), ("PATCH", "/webhooks/*"), ("PATCH", "/channels/*/messages/*")):
        harness.env.inject_error(*route, status=503, times=None)
    await harness.run_command("roll round")
    await harness.run_command("gm dice", unit="Giant", d20=20, damage=777)
    await harness.run_command("gm dice", unit="Archers", morale="12")
    await harness.run_command("order", unit="Giant", target="Gatehouse")
    await harness.run_command("gm modifier", unit="Wights", reason="dusk", attack=2)
    await harness.run_command("gm undo")
    await harness.run_command("order", unit="Orcs", target="Gate Guard", by=harness.player2)
    await harness.run_command("order", unit="Gate Guard", target="Dragon", note=SECRET_NOTE, d20=17, by=harness.player1)

    harness.channel = harness.channels["attack-roll"]
    await harness.click_button((await harness.run_command("battle end", recover=True)).message, "End the battle")
    await harness.run_command("gm undo", channel=harness.channels["multiply"])
    await harness.run_command("roll round", rounds=2, channel=harness.channels["every-blow"])


async def _undo_step(harness):
    previous_version = (await harness.load_game()).version
    response = await harness.run_command("gm undo")
    assert (await harness.load_game()).version > previous_version, response


async def collect_exports(harness):
    """Return the GM's CSV exports by label.

    They cover each channel as is, after a redo and after each undone round, and then the saved armies.
    """
    exports = {}

    async def record_export(label):
        exports[label] = (await harness.export_csv()).decode().splitlines(keepends=True)

    async def record_army_export(label, name):
        harness.channel = harness.create_thread()
        await harness.start_battle(army=name)
        await record_export(label)

    for name, channel in harness.channels.items():
        harness.channel = channel
        await record_export(name)
        await harness.run_command("gm redo")
        await record_export(f"{name}, redone")
        while current_round := await harness.get_round():
            await _undo_step(harness)
            if await harness.get_round() < current_round:
                await record_export(f"{name}, at round {await harness.get_round()}")
    await record_army_export("a whole set-up", "Siege")
    await record_army_export("one side", "Garrison")
    # The message with the restore button does not exist in this simulator, so restore the previous version in SQL.
    with closing(sqlite3.connect(harness.database_path)) as connection, connection:
        connection.execute("UPDATE armies SET army = replaced_army WHERE name = 'Garrison'")
    await record_army_export("the side that it replaced", "Garrison")
    return exports


async def generate_fixture(target):
    if target.exists():
        sys.exit(f"{target} already exists. A released fixture must not be overwritten.")
    with tempfile.TemporaryDirectory() as directory, patch("bot.services.battle.generate_seed", lambda: "released"):
        database_path = Path(directory, "battles.db")
        async with open_campaign(database_path) as harness:
            await _populate_database(harness)
        with closing(sqlite3.connect(database_path)) as connection:
            connection.execute("VACUUM INTO ?", (str(target),))
        async with open_campaign(shutil.copy(target, Path(directory, "copy.db")), elapsed_seconds=30) as harness:
            exports = await collect_exports(harness)
    target.with_suffix(".json").write_text(json.dumps(exports, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(generate_fixture(Path(sys.argv[1])))
