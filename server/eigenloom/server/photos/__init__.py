"""Files become aligned faces, with their names, labels and landmarks."""
