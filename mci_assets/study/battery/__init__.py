"""Recordings that hold several tests: their setting, their cutting and their parts."""
