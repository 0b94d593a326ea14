"""The part that runs in the browser. It imports only NumPy, the library and the checks."""
