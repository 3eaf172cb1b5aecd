heddle_library(report heddle_explore)
heddle_resource(page page)
