"""What keeps the exhibit running unattended: window, sound, records and supervisor."""
