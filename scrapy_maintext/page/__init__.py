"""From markup to blocks of text."""
