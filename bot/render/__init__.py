"""Converts fog-filtered views to messages. This package never receives a `Battle`, so it cannot leak hidden state."""
