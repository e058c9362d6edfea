"""Image files and drawn figures become light on the retina."""
