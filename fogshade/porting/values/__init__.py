"""Replays the statements that the fog depends on. A value is known for certain, or it is Unknown."""
