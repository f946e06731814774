"""The parts of scripts/bench, a module for each."""
