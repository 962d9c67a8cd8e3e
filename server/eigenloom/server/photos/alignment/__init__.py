"""From a photograph and its landmarks to a face in the model's frame."""
