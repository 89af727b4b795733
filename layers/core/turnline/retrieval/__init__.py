"""Routing and Knowledge search, by meaning and by words."""

import os

# This precedes the import of numpy. Its matrices here are small, so more threads would only add start-up and CPU time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
