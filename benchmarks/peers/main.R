# The process in which an R peer is timed.

request <- dget(commandArgs(trailingOnly = TRUE)[1])
peers <- new.env()
source(request$file, local = peers)
fit <- function(rows) do.call(request$name, c(list(quote(rows)), request$options),
                              envir = list2env(list(rows = rows), parent = peers))

as_json <- function(value) {
  items <- if (is.matrix(value)) apply(value, 1, as_json) else sprintf("%.17g", as.numeric(value))
  items <- sub("^NA$", "NaN", sub("^(-?)Inf$", "\\1Infinity", items))
  if (length(value) == 1) items else paste0("[", paste(items, collapse = ","), "]")
}

rows <- read.csv(request$rows, stringsAsFactors = TRUE)
if (all(sapply(rows, is.numeric))) rows <- as.matrix(rows)
set.seed(request$seed)
# A sample may be too small to fit; a real error is raised below.
invisible(try(fit(head(rows, request$warm_up_rows)), silent = TRUE))

times <- c()
while (length(times) < request$max_runs && sum(times) < request$min_total_seconds) {
  start_time <- Sys.time()
  latest <- fit(rows)
  times <- c(times, as.numeric(Sys.time() - start_time, units = "secs"))
  if (which.min(times) == length(times)) answer <- latest
}
if (is.function(answer)) answer <- answer()

fields <- paste0('"', names(answer), '":', sapply(answer, as_json), collapse = ",")
writeLines(sprintf("[%.9f,{%s}]", min(times), fields), request$reply)
