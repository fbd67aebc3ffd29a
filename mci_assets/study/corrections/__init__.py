"""What lies in data/corrections."""
