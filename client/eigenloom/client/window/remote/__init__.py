"""All that talks to the server or the disk, without making the window wait."""
