"""Dice notation, the rollers that are passed to the rules, and bulk sampling. This package does not depend on units."""
