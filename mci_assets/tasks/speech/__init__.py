"""The speech paper: voice and language measures, and the models on them."""
