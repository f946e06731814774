# The module that --device cuda loads. Nothing else in Regard needs CUDA to build or to start.
set(REGARD_CUDA AUTO CACHE STRING "Build the CUDA module: ON, OFF, or AUTO for where it can be")
if(NOT REGARD_CUDA OR REGARD_SANITIZE)
  return()
endif()

find_program(REGARD_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
cmake_path(GET REGARD_NVCC PARENT_PATH nvcc_folder)
find_library(CUBLAS_LIBRARY cublas HINTS ${nvcc_folder}/../lib64 ${nvcc_folder}/../lib)
if(REGARD_NVCC AND CUBLAS_LIBRARY AND NOT REGARD_NVCC_WORKS)
  # Each nvcc rejects compilers that are newer than itself.
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/cuda_probe.cu)
  file(WRITE ${probe} "#include <cublas_v2.h>\nstatic_assert(CUDART_VERSION >= 12030);\n")
  execute_process(COMMAND ${REGARD_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 -c ${probe}
                          -o ${probe}.o
                  RESULT_VARIABLE probe_status OUTPUT_QUIET ERROR_VARIABLE nvcc_complaint)
  if(probe_status EQUAL 0)
    set(REGARD_NVCC_WORKS ON CACHE INTERNAL "")
  endif()
endif()
if(NOT REGARD_NVCC_WORKS)
  regard_leave_out(REGARD_CUDA
    "The CUDA module needs cuBLAS, and an nvcc from 12.3 on that accepts this compiler."
    "${nvcc_complaint}")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${REGARD_NVCC})
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
# Turing; Ampere and Ada; Hopper, and as PTX whatever is newer.
set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "The GPUs to compile for")
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which is the first to know the flag
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
endif()

file(GLOB cuda_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/cuda/driver/*.cu)
regard_module(regard_cuda ${cuda_sources})
target_link_libraries(regard_cuda PRIVATE ${CUBLAS_LIBRARY})
# These replace the C++ compiler's options.
set(cuda_options --expt-relaxed-constexpr -Xcompiler=-Wall)
if(REGARD_WERROR)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
set_target_properties(regard_cuda PROPERTIES COMPILE_OPTIONS "${cuda_options}")
