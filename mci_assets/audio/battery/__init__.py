"""Cutting the recording of a whole visit into its tests."""
