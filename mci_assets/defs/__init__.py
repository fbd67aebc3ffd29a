"""The Dagster graph. No other package imports Dagster."""
