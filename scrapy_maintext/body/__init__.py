"""From a verdict to the body. This is the same for every algorithm."""
