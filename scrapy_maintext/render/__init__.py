"""From chosen blocks to text, Markdown and HTML. All three are written from one outline."""
