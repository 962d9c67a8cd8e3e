"""Controlled sets of stimuli that can be made again and verified."""
