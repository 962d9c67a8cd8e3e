"""Experiments: sets of stimuli, and studies that present them."""
