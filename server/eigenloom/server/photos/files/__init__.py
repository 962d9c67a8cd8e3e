"""Photographs on disk: finding and naming them, and reading their pixels."""
