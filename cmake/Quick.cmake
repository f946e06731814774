# Trades the program's speed for the build's, so that the demo starts soon. Only the kernels are
# optimised, and only for this processor.
get_property(layers GLOBAL PROPERTY REGARD_LAYERS)

# The server is the only user of Boost, which is slow both to install and to compile.
list(REMOVE_ITEM layers regard_serve)
set_target_properties(regard_serve PROPERTIES EXCLUDE_FROM_ALL ON LINK_LIBRARIES ""
                                              INTERFACE_LINK_LIBRARIES "")
function(regard_remove target property pattern)
  get_target_property(items ${target} ${property})
  list(FILTER items EXCLUDE REGEX ${pattern})
  set_target_properties(${target} PROPERTIES ${property} "${items}")
endfunction()
regard_remove(regard_commands LINK_LIBRARIES regard_serve)
regard_remove(regard_commands INTERFACE_LINK_LIBRARIES regard_serve)
regard_remove(regard_commands SOURCES "/serve[.]cpp$")
target_sources(regard_commands PRIVATE src/commands/lean/without_server.cpp)

# With one instruction set a kernel file does not include itself, so the kernels can share a unit.
list(FILTER cpu_kernels EXCLUDE REGEX "/cpu/(${REGARD_FOLDERS_APART})/")
set_source_files_properties(${cpu_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION OFF)
regard_remove(regard_backend SOURCES /src/backend/cpu/)
add_library(regard_native OBJECT ${cpu_kernels})
set_target_properties(regard_native PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(regard_native PRIVATE src)
target_link_libraries(regard_native PRIVATE regard_tensor PkgConfig::Highway MaybeOpenMP)
target_compile_definitions(regard_native PRIVATE HWY_COMPILE_ONLY_STATIC)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(regard_native PRIVATE -march=native)
endif()
target_sources(regard_backend PRIVATE $<TARGET_OBJECTS:regard_native>)
target_compile_options(regard_onednn PRIVATE -O0)

# Much of an unoptimised unit's time goes to these headers.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(regard_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(regard_headers PRIVATE fmt::fmt)
target_precompile_headers(regard_headers PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fstream>
                          <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span>
                          <sstream> <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h>)

foreach(target IN LISTS layers ITEMS regard regard_headers)
  regard_hide_symbols(${target})
  regard_remove(${target} COMPILE_OPTIONS "-sections$")
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  # The back end is compiled with OpenMP, and the headers without.
  if(NOT target MATCHES "headers|backend")
    target_precompile_headers(${target} REUSE_FROM regard_headers)
  endif()
endforeach()
# It would be compiled apart, for the sake of an option that all now have.
set_property(SOURCE apps/cli/command_line.cpp TARGET_DIRECTORY regard PROPERTY COMPILE_OPTIONS)
