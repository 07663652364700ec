"""Searches for settings, and their spaces."""
