"""The shared pages, and the writers of results/."""
