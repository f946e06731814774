"""The same workloads in PyTorch and OpenNMT-py, to compare Regard with."""
