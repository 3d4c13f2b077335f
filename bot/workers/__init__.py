"""Worker processes, and limits on concurrent work."""
