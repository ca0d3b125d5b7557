# Saves R's answers. Run from this directory: Rscript make.R (needs amap, e1071 and jsonlite).
set.seed(1)
groups <- matrix(rnorm(6 * 5), 6)
X <- round(groups[sample(6, 600, replace = TRUE), ] + matrix(rnorm(600 * 5), 600), 2)
write.csv(X, "overlapping.csv", row.names = FALSE)

from_rows <- function(name, X, k) {
  rows <- sample(which(!duplicated(X)), k)
  fit <- function(algorithm) {
    end <- kmeans(X, X[rows, ], iter.max = 500, algorithm = algorithm)
    list(within_ss = end$tot.withinss, sizes = end$size)
  }
  list(
    data = name, rows = rows - 1,
    hartigan_wong = fit("Hartigan-Wong"), lloyd = fit("Lloyd"), macqueen = fit("MacQueen")
  )
}
starts <- as.integer(Sys.getenv("STARTS", "1"))
ks <- rep(c(2, 3, 5, 8, 12, 20), starts)
kmeans_cases <- c(
  lapply(ks, function(k) from_rows("overlapping", X, k)),
  lapply(ks, function(k) from_rows("iris", as.matrix(iris[, 1:4]), k))
)

fuzzy_cases <- lapply(c(1.3, 2, 3), function(m) {
  X <- iris[, 1:4]
  end <- e1071::cmeans(X, X[c(1, 51, 101), ], 1000, m = m, control = list(reltol = 1e-14))
  list(fuzziness = m, cost = end$withinerror * 150, centres = end$centers[order(end$centers[, 1]), ])
})

condorcet_cases <- lapply(seq_len(8 * starts), function(case) {
  cells <- matrix(sample(2 + case %% 2, 11 * 5, replace = TRUE), 11)
  capture.output(best <- amap::pop(amap::diss(cells)))
  list(cells = cells, criterion = best$z)
})

jsonlite::write_json(
  list(kmeans = kmeans_cases, fuzzy = fuzzy_cases, condorcet = condorcet_cases),
  "answers.json", auto_unbox = TRUE, digits = 12
)
