"""From a video to the participant's face crops, and their measures."""
