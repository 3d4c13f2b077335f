"""The battlefield image. `builder` converts a fog-filtered view to plain data, and `draw` converts that to a PNG."""
