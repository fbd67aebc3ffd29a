"""Measures of a word list and of its silences, as plain functions."""
