"""Parsers for user input: stat blocks, army files, attacks, powers, traits and single values."""
