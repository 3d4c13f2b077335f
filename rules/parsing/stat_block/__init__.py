"""The stat block parser and its stages."""
