"""Published algorithms, each a rule that can be followed by hand."""
