heddle_library(report heddle_explore ${HEDDLE_SANITIZER_COMMON})
heddle_resource(page page)
