"""From the state to a list of widgets."""
