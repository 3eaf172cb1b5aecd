heddle_library(config heddle_support tomlplusplus::tomlplusplus)
