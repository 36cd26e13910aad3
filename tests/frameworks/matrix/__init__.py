"""Holds fg-test to its rule on real frameworks: a flake changes nothing but itself."""
