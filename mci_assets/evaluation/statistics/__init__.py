"""The statistics of a clinical paper, as plain functions of a table of visits."""
