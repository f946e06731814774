add_executable(regard_peak native/peak.cpp)
target_link_libraries(regard_peak PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
# Whatever the build type, the loop must stay in registers and its multiply-adds be fused.
target_compile_options(regard_peak PRIVATE -O2 -ffp-contract=fast)

find_package(benchmark REQUIRED)
add_executable(regard_kernels native/kernels.cpp)
target_include_directories(regard_kernels PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(regard_kernels PRIVATE regard_backend benchmark::benchmark_main)

add_executable(regard_lengths native/lengths.cpp)
target_include_directories(regard_lengths PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(regard_lengths PRIVATE regard_engine regard_backend)

add_executable(regard_round_trip native/round_trip.cpp)
target_include_directories(regard_round_trip PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(regard_round_trip PRIVATE regard_formats)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(regard_avx2_alone MODULE native/avx2_alone.cpp)
  # Before other libraries ask about the processor.
  target_link_options(regard_avx2_alone PRIVATE LINKER:-z,initfirst)
  set_target_properties(regard_avx2_alone PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
