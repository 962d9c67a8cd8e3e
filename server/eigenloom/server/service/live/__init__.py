"""The server half of the Live stream: its rules, which are pure, and the task that runs them."""
