"""Size limits. A value over a limit raises a `UserError` that states the limit; values are never clamped."""

MAX_UNITS = 100
MAX_SIDES = 8
MAX_FIGURES = 1_000_000
MAX_HIT_POINTS = 10_000
MAX_HISTOGRAM_ROWS = 20_000  # across all the hit point histograms of a battle
MAX_HIT_DICE = 2_500
MAX_ATTACKS = 20
MAX_BONUS = 100
MAX_ATTACKERS_PER_DEFENDER = 10  # under `margin` and in a clash
MAX_ROUTE_LENGTH = 6
MAX_BATTLEFIELD_ROWS = 5  # also the maximum number of places in a row
MAX_NAME_LENGTH = 40
MAX_NOTE_LENGTH = 300
MAX_MODIFIERS = 10
MAX_ROUNDS = 100
MAX_ROUND_NUMBER = 1_000
MAX_CELL_LENGTH = 6_000
MAX_FILE_BYTES = 1_000_000
MAX_FILE_ROWS = 1_000
