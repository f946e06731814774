# For a part whose libraries are missing. `option` is ON, which insists on it, or AUTO.
function(regard_leave_out option needs)
  if(NOT ${option} STREQUAL AUTO)
    message(FATAL_ERROR "${needs} -D${option}=OFF builds without it.\n${ARGN}")
  endif()
  message(STATUS "${needs} It is left out.")
endfunction()

add_library(MaybeOpenMP INTERFACE)
if(EMSCRIPTEN)
  add_library(Threads::Threads INTERFACE IMPORTED)  # shared memory needs a server's headers
else()
  find_package(Threads REQUIRED)
  target_link_libraries(MaybeOpenMP INTERFACE Threads::Threads)
endif()
if(REGARD_SOURCES)
  add_subdirectory(packaging/libraries EXCLUDE_FROM_ALL)
  return()
endif()

find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_package(LibArchive REQUIRED)
if(NOT REGARD_QUICK)
  # Little of Boost.URL is used, so where there is a static library it goes into the program, which
  # then needs no Boost to start.
  find_library(BOOST_URL_ARCHIVE libboost_url.a)
  if(BOOST_URL_ARCHIVE)
    set(Boost_USE_STATIC_LIBS ON CACHE BOOL "Link Boost.URL statically")
  endif()
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
endif()
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)

# regard_find_plainly(TARGET HEADER LIBRARY) finds a library by its files alone.
function(regard_find_plainly target header library)
  string(TOUPPER ${target} name)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                             INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

# Without OpenMP the threads are our own. oneDNN, which needs it, is for AMX and for pictures.
set(REGARD_OPENMP AUTO CACHE STRING "Use OpenMP's threads: ON, OFF, or AUTO for where it is found")
set(REGARD_ONEDNN AUTO CACHE STRING "Use oneDNN: ON, OFF, or AUTO for where it is found")
if(REGARD_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(MaybeOpenMP INTERFACE OpenMP::OpenMP_CXX)
  else()
    regard_leave_out(REGARD_OPENMP "OpenMP was not found.")
  endif()
endif()
if(REGARD_ONEDNN)
  # Its own CMake package demands OpenCL's development files, which the CPU engine never uses.
  find_library(ONEDNN_LIBRARY dnnl)
  find_path(ONEDNN_INCLUDE_DIR oneapi/dnnl/dnnl.hpp)
  if(ONEDNN_LIBRARY AND ONEDNN_INCLUDE_DIR AND OpenMP_CXX_FOUND)
    regard_find_plainly(OneDNN oneapi/dnnl/dnnl.hpp dnnl)
  else()
    regard_leave_out(REGARD_ONEDNN "oneDNN, or the OpenMP that it needs, was not found.")
  endif()
endif()
# libcsv comes with neither a CMake package nor a pkg-config file.
regard_find_plainly(LibCSV csv.h csv)
regard_find_plainly(Gumbo gumbo.h gumbo)
regard_find_plainly(MD4C md4c.h md4c)
# SentencePiece's pkg-config file demands Protocol Buffers, which its headers never use, and is
# silent on Abseil, which they use from 0.2.2 on.
regard_find_plainly(SentencePiece sentencepiece_processor.h sentencepiece)
find_library(SENTENCEPIECE_TRAIN_LIBRARY sentencepiece_train REQUIRED)
target_link_libraries(SentencePiece INTERFACE ${SENTENCEPIECE_TRAIN_LIBRARY})
file(STRINGS ${SENTENCEPIECE_INCLUDE_DIR}/sentencepiece_processor.h REGARD_USES_ABSEIL
     REGEX "#include.*absl/status")
if(REGARD_USES_ABSEIL)
  find_package(absl CONFIG REQUIRED)
  target_link_libraries(SentencePiece INTERFACE absl::status)
  # 0.2.3 deprecates the only calls for training that earlier versions have.
  target_compile_options(SentencePiece INTERFACE -Wno-deprecated-declarations)
endif()
