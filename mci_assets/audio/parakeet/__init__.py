"""Speech recognition with NVIDIA's Parakeet."""
