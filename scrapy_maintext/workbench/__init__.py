"""The browser tool for tuning sites."""
