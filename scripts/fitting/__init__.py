"""Fitting the two small networks of --repair-model. __main__.py says how to run it."""
