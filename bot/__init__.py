"""The Discord bot and the `shieldwall` program. See docs/architecture.md for an overview."""
