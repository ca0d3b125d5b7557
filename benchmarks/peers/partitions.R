# Peers of k-means and its relatives.

fit_classic <- function(X, k, algorithm) {
  fit <- suppressWarnings(kmeans(X, k, iter.max = 1000, nstart = 10, algorithm = algorithm))
  list(labels = fit$cluster)
}

fit_gap <- function(X, max_k) {
  gap <- suppressWarnings(cluster::clusGap(X, kmeans, max_k, B = 50, d.power = 2, verbose = FALSE,
                                           nstart = 10, iter.max = 1000))
  list(gaps = gap$Tab[, "gap"], errors = gap$Tab[, "SE.sim"])
}

fit_medians <- function(X, k) {
  family <- flexclust::kccaFamily("kmedians")
  fit <- flexclust::stepFlexclust(X, k, nrep = 10, family = family, verbose = FALSE, simple = TRUE)
  list(labels = fit@cluster)
}

fit_fuzzy <- function(X, k) list(cost = e1071::cmeans(X, k, iter.max = 1000)$withinerror * nrow(X))

fit_condorcet <- function(X) {
  capture.output(best <- amap::pop(amap::diss(data.matrix(X))))
  list(criterion = best$z)
}
