# Peers of the methods that work on distances.

fit_diana <- function(X) list(heights = cluster::diana(X, keep.diss = FALSE)$height)

fit_gower_tree <- function(X) list(heights = hclust(cluster::daisy(X, "gower"), "average")$height)

fit_clara <- function(X, k) {
  fit <- cluster::clara(X, k, samples = 5, sampsize = min(nrow(X), 1000), pamLike = TRUE, keep.data = FALSE)
  list(cost = fit$objective * nrow(X))
}

fit_neighbour_joining <- function(X) {
  d <- dist(X)
  tree <- ape::nj(d)
  function() {
    tree$edge.length <- pmax(tree$edge.length, 0)
    errors <- as.dist(ape::cophenetic.phylo(tree)) - d
    list(variance_explained = 1 - sum(errors^2) / sum((d - mean(d))^2))
  }
}
