"""Train the learned algorithm on labelled pages. This needs the ``train`` extra."""
