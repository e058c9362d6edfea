"""The screens of a visit. Each is a `Screen` that composes a `KioskPage`."""
