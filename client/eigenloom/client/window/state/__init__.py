"""What the user has made and chosen. Nothing here has a screen, a socket or a clock."""
