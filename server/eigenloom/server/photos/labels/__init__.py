"""What is known of each face: its person, and its values in tables."""
