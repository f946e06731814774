# pip cannot install system packages, so this names them all before CMake stops at the first. It
# only warns: CMake may find a library in a place that the script does not know.
execute_process(
  COMMAND bash -c [[
    source scripts/lib/packages.sh
    apt_install() { false; }
    install_missing build
    printf %s "${CMAKE_PREFIX_PATH-}"]]
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE prefixes ERROR_VARIABLE advice)
if(advice)
  message(NOTICE "\n${advice}")
endif()
if(prefixes)  # now with Homebrew's
  set(ENV{CMAKE_PREFIX_PATH} "${prefixes}")
endif()
