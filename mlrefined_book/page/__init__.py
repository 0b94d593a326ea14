"""Python in the page: exercises and experiments that run in the reader's browser."""
