"""Building the web book and its PDF."""
