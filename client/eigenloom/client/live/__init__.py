"""The client half of the Live stream: its rules, which are pure, and the thread that runs them."""
