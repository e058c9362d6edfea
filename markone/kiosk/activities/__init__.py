"""What a visitor can do with the machine, apart from how it is drawn."""
