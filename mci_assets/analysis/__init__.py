"""A theme's evaluation, its final model, and what that model says of new people."""
