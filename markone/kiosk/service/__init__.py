"""What keeps the exhibit running unattended: the supervisor, the frame loop, sound, status and counts."""
