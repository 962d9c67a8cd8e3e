"""What is asked of a fitted model: recall, learning, recognition and axes."""
