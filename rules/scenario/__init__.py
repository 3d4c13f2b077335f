"""Scenario files: a battle's whole set-up as one TOML document."""
