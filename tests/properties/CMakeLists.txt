find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(properties_tests ${sources})
add_dependencies(unit_tests properties_tests)
target_include_directories(properties_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ..)
target_link_libraries(properties_tests PRIVATE regard_commands regard_data regard_engine regard_backend rapidcheck
                                               GTest::gtest_main)
target_compile_options(properties_tests PRIVATE -O0)
# CTest always tries the same cases. Run by hand, the program draws new ones and prints their seed.
gtest_discover_tests(properties_tests DISCOVERY_MODE PRE_TEST
                     PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
