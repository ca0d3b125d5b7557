# Evaluate the R calls of docs/choosing.md as they are written there, and save the answers in r.csv.
# From this directory: Rscript make.R. A call whose package is not installed keeps its saved answer.
# A call's x is the table of the first row of inputs.csv whose pattern matches it.
for (name in c("cluster", "flexclust", "mclust")) suppressWarnings(require(name, character.only = TRUE))
page <- readLines("../../../docs/choosing.md")
cells <- sub("^\\|([^|]*)\\|.*", "\\1", grep('| `{"name"', page, fixed = TRUE, value = TRUE))
calls <- gsub("`", "", unlist(regmatches(cells, gregexpr("`[^`]+\\)`", cells))))
inputs <- read.csv("inputs.csv")

read_input <- function(call) {
  input <- inputs[which(sapply(inputs$pattern, grepl, call, perl = TRUE))[1], ]
  x <- read.csv(file.path("../../data", input$file), stringsAsFactors = TRUE)
  x <- x[strsplit(input$columns, " ")[[1]]]
  names(x)[names(x) == "yn"] <- "y"
  if (grepl("amap", call)) data.matrix(x) else x
}

# `loss` is the objective, or minus the log-likelihood. The answer with the lowest `loss` over ten seeds is saved.
describe_fit <- function(fit, x) {
  if (inherits(fit, "hclust")) return(list(heights = sort(fit$height)))
  if (inherits(fit, "phylo")) return(list(splits = sort(sapply(ape::prop.part(fit)[-1], function(leaves) {
    leaves <- as.integer(fit$tip.label[leaves]) - 1
    sum(2^(if (0 %in% leaves) setdiff(seq_len(nrow(x)) - 1, leaves) else leaves))
  }))))
  switch(class(fit)[1],
    integer = list(labels = fit),
    kmeans = list(labels = fit$cluster, loss = fit$tot.withinss),
    kcca = list(labels = fit@cluster, loss = sum(fit@cldist[, 1])),
    pam = list(labels = fit$clustering, loss = fit$objective[["swap"]] * nrow(x)),
    clara = list(labels = fit$clustering, loss = fit$objective * nrow(x)),
    kproto = list(labels = fit$cluster, loss = fit$tot.withinss, category_weight = fit$lambda),
    fclust = list(labels = fit$cluster, loss = fit$withinerror * nrow(x)),
    diana = list(heights = sort(fit$height)),
    Mclust = list(labels = fit$classification, loss = -fit$loglik, df = fit$df),
    list = list(labels = fit$cluster.combi),
    poLCA = list(labels = fit$predclass, loss = -fit$llik, df = fit$npar),
    flexmix = list(labels = fit@cluster, loss = -fit@logLik, df = fit@df),
    dbscan_fast = list(labels = fit$cluster - 1),
    hdbscan = list(labels = fit$cluster - 1),
    pdfCluster = list(labels = fit@clusters),
    pop = list(criterion = fit$z),
    stop("No description for the class ", class(fit)[1])
  )
}

run_call <- function(call) {
  x <- read_input(call)
  f <- as.formula(sprintf("cbind(%s) ~ 1", paste(names(x), collapse = ", ")))
  answers <- list()
  for (seed in 1:10) {
    set.seed(seed)
    capture.output(fit <- eval(str2lang(call)))
    answers[[seed]] <- describe_fit(fit, x)
    if (is.null(answers[[1]]$loss)) return(answers[[1]])
  }
  answers[[which.min(sapply(answers, `[[`, "loss"))]]
}

# The second table of that page, on one input.
describe_outputs <- function() {
  x <- read_input("Mclust")
  tree <- hclust(dist(scale(x)), "ward.D2")
  labels <- cutree(tree, 3)
  mixture <- Mclust(x, 3, "VVV", control = emControl(tol = 1e-12), verbose = FALSE)
  new_rows <- x[1:20, ] * 1.1
  classes <- read.csv("../../data/diabetes.csv")$class
  bootstrap <- fpc::clusterboot(scale(x), B = 500, clustermethod = fpc::hclustCBI, k = 3,
                                method = "ward.D2", scaling = FALSE, seed = 1, count = FALSE)
  list(labels = labels, labels_at_5 = cutree(tree, 5), jaccard = sort(bootstrap$bootmean),
       silhouette = mean(silhouette(labels, dist(scale(x)))[, 3]),
       ari = adjustedRandIndex(labels, classes), max_z = apply(mixture$z, 1, max),
       predicted_max_z = apply(predict(mixture, new_rows)$z, 1, max))
}

saved <- if (file.exists("r.csv")) read.csv("r.csv", colClasses = "character")
for (call in c(calls, "outputs")) {
  package <- if (grepl("::", call)) sub("::.*", "", call) else if (call == "outputs") "fpc" else "stats"
  if (!requireNamespace(package, quietly = TRUE)) next
  answer <- if (call == "outputs") describe_outputs() else run_call(call)
  saved <- rbind(saved[saved$call != call, ], data.frame(
    call = call, version = as.character(packageVersion(package)), field = names(answer),
    values = sapply(answer, function(values) paste(sprintf("%.16g", values), collapse = " "))
  ))
}
write.csv(saved[order(saved$call), ], "r.csv", row.names = FALSE)
