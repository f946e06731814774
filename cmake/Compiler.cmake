set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(APPLE)
  set(REGARD_ORIGIN @loader_path)
else()
  set(REGARD_ORIGIN $ORIGIN)
endif()
set(CMAKE_BUILD_RPATH ${REGARD_ORIGIN})  # where a program finds its modules

# The kernels are vectorised by hand, so -O3 would only lengthen the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Without contraction, a multiply-add is fused only where the source asks for one. A loop's body
# and its remainder then round alike, and a row's result does not depend on where it falls.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(EMSCRIPTEN)
  string(APPEND CMAKE_C_FLAGS " -msimd128")
  string(APPEND CMAKE_CXX_FLAGS " -msimd128 -fwasm-exceptions")
endif()
if(REGARD_WERROR)
  add_compile_options(-Werror)
endif()
if(REGARD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# Most of a file's compile time goes to the standard headers, so a layer's files are compiled
# together. Names in unnamed namespaces must therefore differ within a layer.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage)  # GCC takes each of those files for a header
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
