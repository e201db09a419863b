"""One reader for each kind of file. They run only in decoder processes."""
