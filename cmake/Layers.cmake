# Folders that are no part of their layers: what is built apart, and the other one of each choice.
set(REGARD_FOLDERS_APART "module|lean|onednn")
if(WIN32)
  string(APPEND REGARD_FOLDERS_APART "|posix")
else()
  string(APPEND REGARD_FOLDERS_APART "|windows")
endif()
if(TARGET OpenMP::OpenMP_CXX)
  string(APPEND REGARD_FOLDERS_APART "|crew")
else()
  string(APPEND REGARD_FOLDERS_APART "|openmp")
endif()

# regard_layer(NAME [USES ...] [HIDES ...]) makes the library regard_NAME from src/NAME.
# USES are dependencies that its headers show, and HIDES are those that only its sources see.
function(regard_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;HIDES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(${REGARD_FOLDERS_APART})/[^/]*$")
  add_library(regard_${name} STATIC ${sources})
  target_include_directories(regard_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                            PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(regard_${name} PUBLIC ${layer_USES} PRIVATE ${layer_HIDES})
  regard_hide_symbols(regard_${name})
  # One unit takes the least time in all. It is also how CI meets a name that would break the demo.
  if(REGARD_QUICK OR REGARD_SANITIZE)
    set_target_properties(regard_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
  set_property(GLOBAL APPEND PROPERTY REGARD_LAYERS regard_${name})
endfunction()

# Makes the objects regard_NAME from src/backend/cpu/FOLDER, with the libraries that follow.
function(regard_backend_part name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/cpu/${folder}/*.cpp)
  add_library(regard_${name} OBJECT ${sources})
  target_include_directories(regard_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(regard_${name} PRIVATE regard_tensor MaybeOpenMP ${ARGN})
  regard_hide_symbols(regard_${name})
endfunction()

# The same objects go into the program and the libraries, which show only what is marked REGARD_API.
function(regard_hide_symbols target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
endfunction()

# A module is loaded on first use, from beside the program or from lib/regard once installed.
set(REGARD_MODULE_FOLDER ${CMAKE_INSTALL_LIBDIR}/regard CACHE STRING "Where modules are installed")
function(regard_module name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(regard ${name})
  set_property(GLOBAL APPEND PROPERTY REGARD_MODULES ${name})
  install(TARGETS ${name} LIBRARY DESTINATION ${REGARD_MODULE_FOLDER} COMPONENT ${name})
endfunction()

# Lets `target`, once it is installed in `folder`, find the modules.
function(regard_find_modules_from target folder)
  cmake_path(RELATIVE_PATH REGARD_MODULE_FOLDER BASE_DIRECTORY ${folder} OUTPUT_VARIABLE path)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${REGARD_ORIGIN}/${path})
endfunction()

# With every page that it links to.
function(regard_install_manual folder component)
  foreach(page README.md CHANGELOG.md CONTRIBUTING.md bench/README.md bench/ablations.md
               examples/papers/README.md src/backend/README.md)
    cmake_path(GET page PARENT_PATH place)
    install(FILES ${page} DESTINATION ${folder}/${place} COMPONENT ${component})
  endforeach()
  install(DIRECTORY docs DESTINATION ${folder} COMPONENT ${component})
endfunction()

# For `regard export`: what scripts/web has built by the time of installing, if anything.
function(regard_install_web folder component)
  set(package ${PROJECT_SOURCE_DIR}/build/web)
  install(FILES ${package}/index.js ${package}/index.wasm ${package}/LICENSE OPTIONAL
          DESTINATION ${folder}/web COMPONENT ${component})
endfunction()
