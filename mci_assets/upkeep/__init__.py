"""Looking after a study over the years: its status, withdrawals, and freeing the store."""
