# The compiled parts of the wheel. pyproject.toml builds `regard_python` and installs `python`.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "Missing: Python.h\nOn Debian and Ubuntu (as root): apt-get install python3-dev")
endif()
find_package(nanobind CONFIG REQUIRED)

set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")  # our warnings are not for nanobind's sources
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(regard_python STABLE_ABI NB_SUPPRESS_WARNINGS PROTECT_STACK native/module.cpp)
get_property(our_options DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTY COMPILE_OPTIONS)
target_compile_options(regard_python PRIVATE ${our_options})
target_link_libraries(regard_python PRIVATE regard_shared)
add_dependencies(regard_python regard)

# The extension and the program share one copy of the library. A wheel can hold no symbolic link,
# so its name has no version.
get_property(program_needs TARGET regard PROPERTY LINK_LIBRARIES)
list(TRANSFORM program_needs REPLACE "^regard_commands$" regard_shared)
set_property(TARGET regard PROPERTY LINK_LIBRARIES ${program_needs})
set_property(TARGET regard_shared PROPERTY VERSION)
set_property(TARGET regard_shared PROPERTY SOVERSION)

set_target_properties(regard_python PROPERTIES OUTPUT_NAME _native
                                               INSTALL_RPATH ${REGARD_ORIGIN}/bin)
install(TARGETS regard_python DESTINATION regard COMPONENT python)

get_property(modules GLOBAL PROPERTY REGARD_MODULES)
set_target_properties(regard regard_shared PROPERTIES INSTALL_RPATH ${REGARD_ORIGIN})
install(TARGETS regard regard_shared ${modules} DESTINATION regard/bin COMPONENT python)
regard_install_web(regard/bin python)
