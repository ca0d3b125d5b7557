# R's mixture models. Mclust finds its own functions only when it is attached.
suppressPackageStartupMessages(library(mclust))

fit_mclust_sweep <- function(X) list(bic = Mclust(X, verbose = FALSE)$bic)

fit_mclust_labels <- function(X) list(labels = Mclust(X, verbose = FALSE)$classification - 1)

fit_mclust_combined <- function(X) list(bic = clustCombi(data = X, verbose = FALSE)$MclustOutput$bic)

# The level makes it test every k, as Partita does, unless a p-value is above 0.999.
fit_mclust_bootstrap <- function(X, max_k, draws) {
  test <- mclustBootstrapLRT(X, "VVV", nboot = draws, maxG = max_k - 1, level = 0.999, verbose = FALSE)
  list(p_values = test$p.value)
}

# Mclust needs a first guess at the noise: here, the tenth of the rows farthest from the mean.
fit_mclust_noise <- function(X) {
  far <- mahalanobis(X, colMeans(X), cov(X))
  fit <- Mclust(X, initialization = list(noise = far > quantile(far, 0.9)), verbose = FALSE)
  list(labels = fit$classification - 1)
}

fit_polca_classes <- function(frame, k, starts) {
  codes <- as.data.frame(lapply(frame, as.integer))
  model <- as.formula(paste0("cbind(", paste(names(codes), collapse = ", "), ") ~ 1"))
  fit <- poLCA::poLCA(model, codes, nclass = k, nrep = starts, verbose = FALSE, calc.se = FALSE)
  list(log_likelihood = fit$llik)
}

fit_flexmix_lines <- function(X, k, starts) {
  frame <- data.frame(y = X[, ncol(X)], X[, -ncol(X)])
  fit <- flexmix::stepFlexmix(y ~ ., data = frame, k = k, nrep = starts, verbose = FALSE)
  list(log_likelihood = fit@logLik)
}
