"""Reading a table of your own."""
