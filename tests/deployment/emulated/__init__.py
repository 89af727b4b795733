"""Black-box tests of one deployment to ministack. They share its state, and run in the order of their file names."""
