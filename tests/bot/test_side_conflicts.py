"""Which sides' secrets a user sees as units change owner and side."""


async def test_player_who_changes_sides_loses_access_to_old_side_secrets(harness):
    await harness.start_stalemate()
    await harness.add_unit("Ogres", "Town", 2, hidden=True)
    await harness.add_unit("Elves", "Town", 5)
    await harness.run_command("gm damage", unit="Guards", amount="9999")
    assert "Ogres" in await harness.run_command("battle status", by=harness.player1)
    response = await harness.add_unit("Orcs", "Horde", 5, owner=harness.player1)
    assert "AC 6 [13]" not in await harness.run_command("battle status", by=harness.player1)
    await harness.click_button(response.messages[-1], "Confirm")
    for _ in ("in play", "destroyed too"):
        status = await harness.run_command("battle status", by=harness.player1)
        assert "Ogres" not in status and "AC 5 [14]" not in status and "AC 6 [13]" in status
        await harness.run_command("gm damage", unit="Orcs", amount="99")


async def test_gm_is_asked_when_user_belongs_to_two_sides(harness):
    role = harness.guild.create_role("Defenders", mentionable=True)
    member = harness.guild.add_member(harness.env.create_user("member"), roles=[role])
    await harness.start_stalemate()
    response = await harness.add_unit("Orcs", "Horde", 5, owner=harness.player1)
    assert response.is_ephemeral and f"{harness.player1.mention} has been on **Town**" in response
    assert "secrets" not in await harness.run_command("unit edit", unit="Orcs", owner=member)
    role_prompt = f"{member.mention} has been on **Horde**"
    assert role_prompt in await harness.run_command("unit edit", unit="Guards", owner=role)
    await harness.run_command("gm morale", unit="Orcs", action="rout")
    assert role_prompt in await harness.run_command("gm morale", unit="Orcs", action="rally")
    assert "secrets" not in harness.get_public_text()
