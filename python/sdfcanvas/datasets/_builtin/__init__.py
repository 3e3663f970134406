"""The ready-made datasets."""
