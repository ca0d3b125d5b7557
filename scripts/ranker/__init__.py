"""Generated tables with known classes, and the fit of the weights of `auto` to them."""
