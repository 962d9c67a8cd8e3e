"""From events to the controller's actions."""
