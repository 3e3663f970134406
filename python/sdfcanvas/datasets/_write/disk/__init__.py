"""Changing a folder safely, whatever is interrupted or runs at the same time."""
