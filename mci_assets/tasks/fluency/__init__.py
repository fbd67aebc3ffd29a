"""The verbal fluency paper: silence, word similarity, clusters and switches."""
