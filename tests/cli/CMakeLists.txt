# Debian's Python packages are for Debian's interpreter, whichever comes first on the PATH.
if(EXISTS /etc/debian_version AND EXISTS /usr/bin/python3)
  set(REGARD_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest")
else()
  find_program(REGARD_PYTHON python3 REQUIRED DOC "A Python that has pytest")
endif()

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM stem)
  string(REGEX REPLACE "^test_" "cli." name ${stem})
  add_test(NAME ${name} COMMAND ${REGARD_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES LABELS cli ENVIRONMENT REGARD_BUILD=${PROJECT_BINARY_DIR})
endforeach()
