"""Unit construction from a `UnitInput`, the bestiary and character classes, and CSV export."""
