# Prints the seconds that bnlearn takes for each bootstrap of MMHC.
# Usage: Rscript statistics_peers.R MATRIX.csv BOOTSTRAPS
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
reviews <- read.csv(arguments[1], colClasses = "factor")
bootstraps <- as.integer(arguments[2])
settings <- list(
  restrict.args = list(test = "x2", alpha = 0.05),
  maximize.args = list(score = "bic")
)
set.seed(0)
spent <- system.time(
  boot.strength(reviews, R = bootstraps, algorithm = "mmhc", algorithm.args = settings)
)
cat((spent[["user.self"]] + spent[["sys.self"]]) / bootstraps)
