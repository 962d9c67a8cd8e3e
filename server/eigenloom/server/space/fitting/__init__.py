"""From aligned faces to a model's eigenvectors."""
