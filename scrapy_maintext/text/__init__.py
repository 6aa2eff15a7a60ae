"""Dates, names and languages as they are written in text. Nothing here knows of pages."""
