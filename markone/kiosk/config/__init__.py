"""What a curator sets: the exhibit file, its languages and their fonts."""
