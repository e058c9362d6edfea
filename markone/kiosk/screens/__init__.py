"""The screens of a visit, a file to an activity."""
