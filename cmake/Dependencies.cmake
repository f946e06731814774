find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Threads REQUIRED)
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

# oneDNN's own CMake package demands OpenCL's development files, which the CPU engine never uses.
regard_find_plainly(OneDNN oneapi/dnnl/dnnl.hpp dnnl)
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
