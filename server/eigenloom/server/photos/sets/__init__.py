"""Public sets of faces that Eigenloom can fetch."""
