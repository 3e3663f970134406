"""Datasets for the tests, and ways to write and read them."""
