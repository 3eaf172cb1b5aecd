heddle_library(report heddle_analysis ${HEDDLE_SANITIZER_COMMON})
heddle_resource(page page)
