"""The game's tables, as CSV. They are Open Game Content: see NOTICE.md."""

import csv
from importlib.resources import files


def load_table_rows(table_name: str) -> list[dict[str, str]]:
    """Return the rows of the packaged file `<table_name>.csv`, each keyed by column name."""
    with files(__name__).joinpath(f"{table_name}.csv").open(encoding="utf-8") as csv_file:
        return list(csv.DictReader(csv_file))
