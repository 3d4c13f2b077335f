"""Discord I/O other than slash commands: request contexts, components, responses, message delivery and timers."""
