"""A touchscreen for the tests, which a lambda touches."""
