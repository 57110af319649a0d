"""Ways of choosing what to ask for next. A strategy does no I/O: see `pages/ensure.py`."""
