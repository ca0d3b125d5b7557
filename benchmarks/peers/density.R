# Peers of the density methods.

fit_r_dbscan <- function(X, eps) list(labels = dbscan::dbscan(X, eps, 5)$cluster)

fit_pdfcluster <- function(X) list(labels = pdfCluster::groups(pdfCluster::pdfCluster(X)))
