heddle_library(jobs_replay heddle_jobs_run )
