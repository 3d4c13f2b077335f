"""Forecasts: Monte Carlo simulation that runs the live round's code on a copy of the battle, with a separate roller."""
