# What other programs link to: Regard::regard, which is shared, and Regard::decoder, which is static.
include(CMakePackageConfigHelpers)

get_property(layers GLOBAL PROPERTY REGARD_LAYERS)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE all_objects)
add_library(regard_shared SHARED ${all_objects} $<TARGET_OBJECTS:regard_onednn>)
target_link_libraries(regard_shared PRIVATE regard_commands)
target_include_directories(regard_shared INTERFACE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(regard_shared PROPERTIES OUTPUT_NAME regard LINKER_LANGUAGE CXX
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
regard_find_modules_from(regard_shared ${CMAKE_INSTALL_LIBDIR})
install(TARGETS regard_shared LIBRARY COMPONENT program NAMELINK_COMPONENT development)
install(DIRECTORY include/regard TYPE INCLUDE COMPONENT development)

if(NOT APPLE)
  # The standard library's templates would be exported too.
  set(exports ${PROJECT_SOURCE_DIR}/packaging/exports.map)
  target_link_options(regard_shared PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
  set_property(TARGET regard_shared PROPERTY LINK_DEPENDS ${exports})
endif()

list(TRANSFORM REGARD_DECODER_LAYERS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(regard_decoder STATIC ${objects} $<TARGET_OBJECTS:regard_lean>)
set_target_properties(regard_decoder PROPERTIES LINKER_LANGUAGE CXX)
install(TARGETS regard_decoder ARCHIVE COMPONENT development)
set(REGARD_DECODER_NEEDS sentencepiece icui18n icuuc hwy fmt z ${OpenMP_CXX_LIB_NAMES} m)
if(REGARD_USES_ABSEIL)
  list(APPEND REGARD_DECODER_NEEDS absl_status)
endif()
if(APPLE)
  list(APPEND REGARD_DECODER_NEEDS c++)
else()
  list(APPEND REGARD_DECODER_NEEDS stdc++)
endif()
list(JOIN REGARD_DECODER_NEEDS " -l" decoder_flags)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Regard)
configure_package_config_file(packaging/RegardConfig.cmake.in RegardConfig.cmake
                              INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(RegardConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/RegardConfig.cmake ${PROJECT_BINARY_DIR}/RegardConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT development)

# Their paths start from their own folder, so that an installation can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE headers_from_libraries)
foreach(name regard regard-decoder)
  configure_file(packaging/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT development)
endforeach()
