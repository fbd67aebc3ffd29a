"""Making a folder a study, and fitting it to this machine."""
