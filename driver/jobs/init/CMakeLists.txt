heddle_library(jobs_init heddle_classes tomlplusplus::tomlplusplus)
