"""What visitors do with their hands: touches, keys, and walking away."""
