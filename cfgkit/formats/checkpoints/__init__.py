"""The configs inside pickles and torch files. Nothing that such a file names is imported or run."""
