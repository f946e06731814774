# The module that --device cuda loads. Nothing else in Regard needs CUDA to build or to start.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
set(cuda_by_default OFF)
if(CMAKE_CUDA_COMPILER AND NOT REGARD_SANITIZE)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
  if(nvcc_version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.3)
    set(cuda_by_default ON)
  endif()
endif()
option(REGARD_CUDA "Build the CUDA module, with nvcc 12.3 or later" ${cuda_by_default})
if(NOT REGARD_CUDA)
  return()
endif()

# Turing; Ampere and Ada; Hopper, and as PTX whatever is newer.
set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "The GPUs to compile for")
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which is the first to know the flag
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
endif()
find_library(CUBLAS_LIBRARY cublas HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}
             PATHS ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/lib64 REQUIRED)

file(GLOB cuda_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/cuda/driver/*.cu)
add_library(regard_cuda MODULE ${cuda_sources})
target_include_directories(regard_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(regard_cuda PRIVATE ${CUBLAS_LIBRARY})
# These replace the C++ compiler's options.
set(cuda_options --expt-relaxed-constexpr -Xcompiler=-Wall)
if(REGARD_WERROR)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
set_target_properties(regard_cuda PROPERTIES COMPILE_OPTIONS "${cuda_options}"
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(regard regard_cuda)
