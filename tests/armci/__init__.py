"""Black-box tests of libarmci."""
