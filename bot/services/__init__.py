"""Command logic, independent of discord.py. Each handler takes a `RequestContext` and returns the caller's response."""
