"""Presenting a study to a person, with pygame."""

import eigenloom.client.graphics  # noqa: F401  (before pygame, whose greeting it silences)
