"""Verified reports to Markdown, then to a site."""
