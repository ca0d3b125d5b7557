# Saves R's answers for the tests in the directory above. Run it here: Rscript make.R
# It needs the packages cluster and ape.
library(cluster)
set.seed(1)
save <- function(x, name) write.table(x, paste0(name, ".txt"), row.names = FALSE, col.names = FALSE, na = "nan")

points <- round(matrix(rnorm(240), 80) + 2 * matrix(sample(0:1, 240, TRUE), 80), 6)
save(points, "points")
d <- dist(points, "manhattan")

ward <- hclust(d, "ward.D2")
save(cbind(ward$merge, ward$height), "hclust-ward")
save(ward$order, "hclust-ward-order")

divided <- diana(d)
save(cbind(c(sort(divided$height), divided$dc), cutree(as.hclust(divided), 7)), "diana")

save(sapply(1:10, function(k) 80 * pam(d, k)$objective[["swap"]]), "pam-costs")

save(ape::nj(d)$edge, "nj-edges")

mixed <- data.frame(
  size = round(rnorm(15), 2), colour = sample(0:2, 15, TRUE), grade = sample(0:3, 15, TRUE),
  rare = rbinom(15, 1, 0.3), even = rbinom(15, 1, 0.5)
)
mixed[cbind(c(2, 5, 9, 11), 1:4)] <- NA
save(mixed, "mixed")
typed <- transform(mixed, colour = factor(colour), grade = ordered(grade, 0:3))
gower <- daisy(typed, "gower", type = list(asymm = 4, symm = 5), weights = c(2, 1, 0.5, 3, 1))
save(as.vector(gower), "gower")
