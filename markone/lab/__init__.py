"""The laboratory: scenarios, their runs, claims, records and reports, and studies made of many runs."""
