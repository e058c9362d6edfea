"""The plot style, and every matplotlib figure."""
