# Saves R's answers. Run from this directory: Rscript make.R (needs dbscan, pdfCluster and jsonlite).
set.seed(1)
centres <- rbind(c(0, 0, 0), c(6, 1, 0), c(2, 6, 2))
group <- sample(3, 400, replace = TRUE, prob = c(0.5, 0.3, 0.2))
X <- round(centres[group, ] + matrix(rnorm(1200), 400) * c(1.2, 1, 0.7)[group], 5)
write.csv(X, "blobs.csv", row.names = FALSE)

modal <- function(x) {
  fit <- pdfCluster::pdfClassification(pdfCluster::pdfCluster(x, n.stage = 0), hcores = TRUE)
  list(labels = pdfCluster::groups(fit), bandwidth = unname(fit@pdf$par$h), density = fit@pdf$estimate)
}
tree <- dbscan::hdbscan(X, minPts = 10)
answers <- list(
  dbscan = dbscan::dbscan(X, eps = 0.8, minPts = 6)$cluster,
  dbscan_core = dbscan::is.corepoint(X, eps = 0.8, minPts = 6),
  dbscan_manhattan = dbscan::dbscan(dist(X, "manhattan"), eps = 1.2, minPts = 6)$cluster,
  hdbscan = list(labels = tree$cluster, heights = tree$hc$height, scores = unname(tree$cluster_scores)),
  modal_blobs = modal(X),
  modal_faithful = modal(as.matrix(read.csv("../../data/faithful.csv")[c("eruptions", "waiting")]))
)
jsonlite::write_json(answers, "answers.json", digits = I(10))
