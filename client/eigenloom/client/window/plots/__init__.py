"""The map and the eigenvalues, as pictures with their scales."""
