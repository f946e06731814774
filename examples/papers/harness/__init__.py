"""What the experiments share: running the program, keeping its work and presenting it."""
