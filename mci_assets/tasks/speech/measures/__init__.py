"""Measures of voice, timing and wording, as plain functions."""
