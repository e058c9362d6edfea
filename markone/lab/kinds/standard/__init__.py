"""The standard scenario: machines are taught a deck of cards, and their answers are scored."""
