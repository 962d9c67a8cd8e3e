"""The side of Eigenloom that owns photographs and eigenvectors."""
