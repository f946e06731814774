"""Writes measurements into docs/performance.md, and draws its charts."""
