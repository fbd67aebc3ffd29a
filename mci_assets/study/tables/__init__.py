"""The two tables, participants and recordings, from their files to their rows."""
