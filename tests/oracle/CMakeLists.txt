add_executable(regard_probe probe.cpp)
target_include_directories(regard_probe PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(regard_probe PRIVATE regard_train regard_vision regard_backend)
