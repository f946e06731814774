"""What the benchmarks share: their workloads, and how they run, time and tabulate programs."""
