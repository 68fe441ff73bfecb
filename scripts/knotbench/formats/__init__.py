"""One reader and one writer per format, shared by the commands and the pipeline."""
