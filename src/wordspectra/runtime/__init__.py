"""Workers, memory, threads, compilation, progress, and atomic and mapped files."""
