"""Fog of war: the only code that filters a battle or its events down to what one viewer may see.

Each unit field declares its own visibility. An event field is hidden unless `event_filter` lists it.
"""
