"""Finding a face and its landmarks in pixels, with Google's models."""
