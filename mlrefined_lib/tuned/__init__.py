"""The same answers, faster. Each has a plain twin that the chapters teach and the tests compare."""
