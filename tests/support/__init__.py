"""What the tests and the benchmarks share: real commands, real servers, real clones."""
