"""The state of a channel's game: its GMs, player readiness and round timer. This package performs no I/O."""
