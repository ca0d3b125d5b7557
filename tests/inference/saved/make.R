# Saves the answers of poLCA and mclust. From tests/: Rscript inference/saved/make.R
suppressPackageStartupMessages(library(mclust))
set.seed(1)
answers <- list()
format_json <- function(x) {
  if (!is.list(x)) return(paste0("[", paste(signif(x, 8), collapse = ", "), "]"))
  paste0("{", paste0('"', names(x), '": ', sapply(x, format_json), collapse = ",\n"), "}")
}

# poLCA's errors come from the outer product of the scores. Classes are by decreasing size.
election <- na.omit(read.csv("data/election.csv"))
items <- names(election)[1:12]
model <- as.formula(paste0("cbind(", paste(items, collapse = ", "), ") ~ PARTY"))
fit <- poLCA::poLCA(model, election, nclass = 2, nrep = 3, tol = 1e-12, verbose = FALSE)
order <- order(-table(fit$predclass))
answers$polca <- list(
  log_likelihood = fit$llik,
  probabilities = lapply(fit$probs, function(p) c(p[order, ])),
  probability_errors = lapply(fit$probs.se, function(p) c(p[order, ])),
  coefficients = c(fit$coeff) * if (order[1] == 1) 1 else -1,
  coefficient_errors = c(fit$coeff.se),
  classification_table = c(t(rowsum(fit$posterior, fit$predclass) / c(table(fit$predclass)))[order, order])
)

# mclust's errors are the spread of its parametric bootstrap.
faithful <- as.matrix(read.csv("data/faithful.csv"))
fit <- Mclust(faithful, G = 2, modelNames = "VVV", verbose = FALSE)
errors <- summary(MclustBootstrap(fit, nboot = 2000, type = "pb", verbose = FALSE), what = "se")
order <- order(-fit$parameters$pro)
answers$mclust <- list(
  weights = errors$pro[order],
  means = c(errors$mean[, order]),
  variances = c(apply(errors$variance[, , order], 3, diag))
)

acidity <- read.csv("data/acidity.csv")[[1]]
test <- mclustBootstrapLRT(acidity, "E", nboot = 999, maxG = 3, level = 0.99, verbose = FALSE)
answers$mclust_blrt <- list(p_values = test$p.value)
writeLines(format_json(answers), "inference/saved/r.json")
