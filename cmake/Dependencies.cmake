find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Threads REQUIRED)
# Little of Boost.URL is used, so that goes into the program, which then needs no Boost to start.
set(Boost_USE_STATIC_LIBS ON CACHE BOOL "Link Boost.URL statically")
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(SentencePiece REQUIRED IMPORTED_TARGET sentencepiece)

# oneDNN's own CMake package demands OpenCL's development files, which the CPU engine never uses.
find_path(ONEDNN_INCLUDE_DIR oneapi/dnnl/dnnl.hpp REQUIRED)
find_library(ONEDNN_LIBRARY dnnl REQUIRED)
add_library(OneDNN UNKNOWN IMPORTED)
set_target_properties(OneDNN PROPERTIES IMPORTED_LOCATION ${ONEDNN_LIBRARY}
                                        INTERFACE_INCLUDE_DIRECTORIES ${ONEDNN_INCLUDE_DIR})

# libcsv comes with neither a CMake package nor a pkg-config file.
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)
add_library(LibCSV UNKNOWN IMPORTED)
set_target_properties(LibCSV PROPERTIES IMPORTED_LOCATION ${LIBCSV_LIBRARY}
                                        INTERFACE_INCLUDE_DIRECTORIES ${LIBCSV_INCLUDE_DIR})
