# The module that reads pictures and fetches their encoder. Text needs nothing of it.
set(REGARD_IMAGES AUTO CACHE STRING "Build the image module: ON, OFF, or AUTO for where it can be")
if(NOT REGARD_IMAGES OR REGARD_SANITIZE)
  return()
endif()

pkg_check_modules(Images QUIET IMPORTED_TARGET vips-cpp>=8.12 libcurl>=7.85)
if(NOT Images_FOUND)
  set(needs "Pictures need libvips from 8.12 on, and libcurl from 7.85 on.")
  if(NOT REGARD_IMAGES STREQUAL AUTO)
    message(FATAL_ERROR "${needs} -DREGARD_IMAGES=OFF builds without them.")
  endif()
  message(STATUS "${needs} They are left out.")
  return()
endif()

file(GLOB image_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/vision/module/*.cpp)
add_library(regard_images MODULE ${image_sources})
target_include_directories(regard_images PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(regard_images PRIVATE PkgConfig::Images)
set_target_properties(regard_images PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(regard regard_images)
