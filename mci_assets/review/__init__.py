"""`mci review`: the local page on which recordings are checked and corrected."""
