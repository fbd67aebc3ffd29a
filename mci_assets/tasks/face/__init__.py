"""The face paper: video to crops, autoencoders and the sequence transformer."""
