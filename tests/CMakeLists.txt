find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(unit_tests)

# regard_tests(NAME LIBRARY...) makes the program NAME_tests from tests/NAME.
function(regard_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  add_dependencies(unit_tests ${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  if(TARGET regard_cuda AND gpu_emulator IN_LIST ARGN)
    add_dependencies(${name}_tests regard_cuda)
  endif()
  # A test's own code is not hot, and GoogleTest's macros are slow to optimise.
  target_compile_options(${name}_tests PRIVATE -O0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES LABELS unit)
endfunction()

# Debian's Python packages are for Debian's interpreter, whichever comes first on the PATH.
if(EXISTS /etc/debian_version AND EXISTS /usr/bin/python3)
  set(REGARD_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest")
else()
  find_program(REGARD_PYTHON python3 REQUIRED DOC "A Python that has pytest")
endif()

# regard_pytests(NAME) makes the test NAME.FILE from each tests/NAME/test_FILE.py.
function(regard_pytests name)
  file(GLOB files CONFIGURE_DEPENDS ${name}/test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "^test_" "${name}." test ${stem})
    add_test(NAME ${test} COMMAND ${REGARD_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties(${test} PROPERTIES LABELS cli ENVIRONMENT REGARD_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endfunction()

add_subdirectory(emulator)

regard_tests(base regard_base)
regard_tests(backend regard_backend gpu_emulator)
regard_tests(ops regard_nn regard_backend)
regard_tests(tables regard_tables)
regard_tests(text regard_text)
regard_tests(models regard_models regard_backend gpu_emulator)
regard_tests(metrics regard_metrics)
regard_tests(search regard_search regard_backend gpu_emulator)
regard_tests(train regard_train regard_backend gpu_emulator)
regard_tests(report regard_report)
regard_tests(engine regard_api)
regard_tests(serve regard_serve)
add_subdirectory(properties)
regard_pytests(cli)
regard_pytests(compat)
regard_pytests(scripts)
add_subdirectory(oracle)
