"""Formats the events of a round as the lines of its report."""
