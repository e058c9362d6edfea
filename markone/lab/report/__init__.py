"""What a run writes: its report, the folder of its results, and the page of all claims."""
