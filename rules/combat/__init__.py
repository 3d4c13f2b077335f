"""Combat resolution. Forecasts run this code too, so events are built only if `record_events` is set."""
