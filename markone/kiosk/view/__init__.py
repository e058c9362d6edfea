"""How the kiosk's screens are laid out and painted."""
