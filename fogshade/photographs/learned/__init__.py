"""Repair with a vision model, which tells the sky, and what is nearer, from the picture alone."""
