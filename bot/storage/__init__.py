"""SQLite storage: one module of queries per table, `database` for connections and `codecs` for JSON columns."""
