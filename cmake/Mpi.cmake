# The module that `mpirun regard train` loads. Nothing else in Regard needs MPI.
set(REGARD_MPI AUTO CACHE STRING "Build the MPI module: ON, OFF, or AUTO for where it can be")
if(NOT REGARD_MPI OR REGARD_SANITIZE)
  return()
endif()

pkg_check_modules(OpenMPI QUIET IMPORTED_TARGET ompi-c)
if(NOT OpenMPI_FOUND)
  regard_leave_out(REGARD_MPI "The MPI module needs Open MPI.")
  return()
endif()

regard_module(regard_mpi src/train/module/mpi.cpp)
target_compile_definitions(regard_mpi PRIVATE OMPI_SKIP_MPICXX)
target_compile_options(regard_mpi PRIVATE -ftree-vectorize)
target_link_libraries(regard_mpi PRIVATE PkgConfig::OpenMPI)
