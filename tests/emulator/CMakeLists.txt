add_library(gpu_emulator STATIC emulated_gpu.cpp)
target_include_directories(gpu_emulator PUBLIC ${PROJECT_SOURCE_DIR}/src ..)
target_link_libraries(gpu_emulator PRIVATE regard_os)
set_target_properties(gpu_emulator PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(gpu_emulator_module MODULE module.cpp)
target_link_libraries(gpu_emulator_module PRIVATE gpu_emulator)
set_target_properties(gpu_emulator_module PROPERTIES OUTPUT_NAME regard_cuda
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulator)
