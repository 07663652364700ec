"""Composing configs, checking them, and building the objects that they name."""
