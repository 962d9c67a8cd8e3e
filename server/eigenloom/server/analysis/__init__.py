"""What a set of faces shows when some are held out: the evaluation and the report."""
