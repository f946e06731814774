# The module that `mpirun regard train` loads. Nothing else in Regard needs MPI.
set(REGARD_MPI AUTO CACHE STRING "Build the MPI module: ON, OFF, or AUTO for where it can be")
if(NOT REGARD_MPI OR REGARD_SANITIZE)
  return()
endif()

pkg_check_modules(OpenMPI QUIET IMPORTED_TARGET ompi-c)
if(NOT OpenMPI_FOUND)
  if(NOT REGARD_MPI STREQUAL AUTO)
    message(FATAL_ERROR "The MPI module needs Open MPI. -DREGARD_MPI=OFF builds without it.")
  endif()
  message(STATUS "The MPI module needs Open MPI. It is left out.")
  return()
endif()

add_library(regard_mpi MODULE src/train/module/mpi.cpp)
target_include_directories(regard_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(regard_mpi PRIVATE OMPI_SKIP_MPICXX)
target_compile_options(regard_mpi PRIVATE -ftree-vectorize)
target_link_libraries(regard_mpi PRIVATE PkgConfig::OpenMPI)
set_target_properties(regard_mpi PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(regard regard_mpi)
