heddle_library(explore heddle_config)
