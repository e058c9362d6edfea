"""A particular machine as CSV tables that a builder can read and edit."""
