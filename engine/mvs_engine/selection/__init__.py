"""Choosing viewpoints, orders and biases by cross-validation (Whorley 2013, §3.4.5)."""
