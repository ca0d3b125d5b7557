"""k-medoids: the k rows that minimise the sum of each row's distance to the nearest of them."""
