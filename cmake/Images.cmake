# The module that reads pictures and fetches their encoder. Text needs nothing of it.
set(REGARD_IMAGES AUTO CACHE STRING "Build the image module: ON, OFF, or AUTO for where it can be")
if(NOT REGARD_IMAGES OR REGARD_SANITIZE)
  return()
endif()

pkg_check_modules(Images QUIET IMPORTED_TARGET vips-cpp>=8.12 libcurl>=7.85)
if(NOT Images_FOUND)
  regard_leave_out(REGARD_IMAGES "The image module needs libvips from 8.12 on, and libcurl from 7.85 on.")
  return()
endif()

file(GLOB image_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/vision/module/*.cpp)
regard_module(regard_images ${image_sources})
target_link_libraries(regard_images PRIVATE PkgConfig::Images)
