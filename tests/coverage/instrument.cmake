# scripts/coverage names this as CMAKE_PROJECT_INCLUDE. It instruments the code of src/ alone.
add_link_options(--coverage)

function(regard_count_lines)
  get_property(layers GLOBAL PROPERTY REGARD_LAYERS)
  get_property(modules GLOBAL PROPERTY REGARD_MODULES)
  foreach(target IN LISTS layers modules ITEMS gpu_emulator)  # which holds the GPU's kernels
    target_compile_options(${target} PRIVATE -Og --coverage -fprofile-abs-path
                                             -fprofile-update=atomic)
  endforeach()
  # In kernels, atomic counters would make the threads wait for each other at every number.
  foreach(target regard_backend gpu_emulator)
    target_compile_options(${target} PRIVATE -fprofile-update=single)
  endforeach()
  # The tests train models, which takes far too long with kernels that are not optimised.
  file(GLOB_RECURSE kernels ${PROJECT_SOURCE_DIR}/src/backend/cpu/*.cpp)
  set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS -O2)
  target_compile_options(regard PRIVATE -O0)

  add_library(whole_counts OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/whole_counts.cpp)
  target_link_libraries(regard PRIVATE whole_counts)
endfunction()

cmake_language(DEFER CALL regard_count_lines)
