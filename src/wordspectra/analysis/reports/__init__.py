"""The results of why, compare and axis: their tables, figures and files."""
