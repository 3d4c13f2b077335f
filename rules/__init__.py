"""Old-school mass combat as a library: functions take a battle, an action and a dice roller, and return events.

This package does not depend on Discord, SQL or the system clock. Start reading at `rules.combat.round`.
"""
