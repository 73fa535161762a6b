"""Neural networks over viewpoints (Cherla 2016). Only `fitting` needs the `train` extra."""
