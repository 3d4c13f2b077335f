"""The data model of a battle: units, stats, orders, events, house rules and limits."""
