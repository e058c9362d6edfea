"""The museum exhibit: the visit, its languages, the staff screen and the supervisor."""
