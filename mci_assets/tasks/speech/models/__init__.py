"""The linear model and the paper's six networks."""
