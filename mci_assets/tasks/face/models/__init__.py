"""Autoencoders and the sequence transformer."""
