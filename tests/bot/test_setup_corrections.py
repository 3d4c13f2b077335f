"""Cancelling an arrival, and saving the controller of a vacant place."""

import pytest


@pytest.mark.parametrize("arrival_rounds", [[5], [5, 3]])
async def test_cancelled_arrival_restores_the_unit_with_its_order_and_hero(harness, arrival_rounds):
    await harness.start_stalemate()
    await harness.add_unit("Kay", "Town", stats="Fighter 7")
    await harness.run_command("unit join", hero="Kay", unit="Guards")
    await harness.run_command("order", unit="Guards", action="hold", by=harness.player1)
    expected_units = (await harness.load_game()).battle.units
    for arrival_round in arrival_rounds:
        await harness.run_command("unit edit", unit="Guards", arrives=arrival_round)
    assert "on the field" in await harness.run_command("unit edit", unit="Guards", arrives=0)
    assert (await harness.load_game()).battle.units == expected_units


@pytest.mark.parametrize("options", [{"hidden": True}, {"arrives": 2}])
async def test_cancelled_arrival_keeps_a_secret_unit_hidden(harness, options):
    await harness.start_stalemate()
    await harness.add_unit("Wolves", "Horde", 6, **options)
    for arrival_round in (5, 0):
        await harness.run_command("unit edit", unit="Wolves", arrives=arrival_round)
    assert (await harness.load_game()).battle.find_unit("Wolves").is_hidden
    assert "Wolves" not in harness.get_public_text()


@pytest.mark.parametrize("is_loaded_at_start", [True, False])
async def test_saved_army_keeps_the_controller_of_a_vacant_place(harness, is_loaded_at_start):
    await harness.start_battle({"morale": "off"}, field="siege")
    await harness.add_unit("Guards", "Town", 30, ac="2", hp=200, place="Courtyard", owner=harness.player1)
    await harness.add_unit("Brutes", "Horde", 30, ac="2", hp=200, place="Camp", owner=harness.player2)
    await harness.run_command("order", unit="Guards", place="Gate")
    await harness.roll_round()
    expected = (await harness.load_game()).battle.place_controllers
    assert {("Courtyard", "Town"), ("Gate", "Town")} <= set(expected)
    await harness.run_command("army save", name="Siege day two")
    harness.channel = harness.create_thread()
    if is_loaded_at_start:
        await harness.start_battle(army="Siege day two")
    else:
        await harness.start_battle()
        await harness.run_command("army load", name="Siege day two")
    await harness.add_unit("Orcs", "Horde", 5, place="Camp")
    assert sorted((await harness.load_game()).battle.place_controllers) == sorted(expected)
