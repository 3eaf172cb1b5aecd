heddle_library(report heddle_explore)
