"""Parses an uploaded or pasted army into one `UnitInput` per unit."""
