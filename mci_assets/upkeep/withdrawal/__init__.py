"""Erasing a participant who withdrew consent."""
