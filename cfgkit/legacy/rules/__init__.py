"""One rule a file. The file's name, with dashes, is the name that users select."""
