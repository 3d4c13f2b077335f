"""The command-line interface of the `shieldwall` program."""
