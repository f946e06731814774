add_executable(regard command_line.cpp console.cpp help.cpp main.cpp progress_line.cpp)
target_include_directories(regard PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(regard PRIVATE regard_commands regard_os CLI11::CLI11 fmt::fmt)
regard_find_modules_from(regard ${CMAKE_INSTALL_BINDIR})
install(TARGETS regard RUNTIME COMPONENT program)

# CLI11 runs once, for microseconds, and is slow to optimise.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
