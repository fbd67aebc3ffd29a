"""Running work and keeping it: the store, its keys, workers, MLflow and DVC. No science."""
