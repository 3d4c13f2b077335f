"""Default orders: what a unit does when nobody orders it, in a live round and in a forecast alike.

They read the units on the field, including their stats. They never read a hidden unit, a reserve, an enemy's order or
a roll. They read losses only through `rules.combat.observations`, so that a simulation can reuse their decisions.
"""
