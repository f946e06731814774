"""Writes measurements into the pages that show them, and draws their charts."""
