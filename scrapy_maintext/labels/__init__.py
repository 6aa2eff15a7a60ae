"""Labelled pages, how their labels match blocks, and the store of samples."""
