cmake_minimum_required(VERSION 3.25)
project(Regard VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "Attention-based sequence-to-sequence models")

option(REGARD_LIBRARIES "Build the libraries for C and C++" ON)
option(REGARD_QUICK "Build the demo's program, as the preset quick does" OFF)
option(REGARD_TESTS "Build the tests" OFF)
option(REGARD_BENCH "Build the benchmark programs" OFF)
option(REGARD_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(REGARD_FUZZ "Build the fuzz targets with libFuzzer; scripts/fuzz sets it" OFF)
option(REGARD_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# Lowest first. A layer sees only the layers and libraries that it names.
regard_layer(base       USES fmt::fmt HIDES ICU::uc OpenMP::OpenMP_CXX)
regard_layer(settings   USES regard_base)
regard_layer(io         USES regard_base HIDES ZLIB::ZLIB ICU::uc nlohmann_json::nlohmann_json)
regard_layer(tensor     USES regard_base)
regard_layer(backend    USES regard_tensor
                        HIDES PkgConfig::Highway OneDNN OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
regard_layer(ops        USES regard_tensor)
regard_layer(nn         USES regard_ops)
regard_layer(documents  USES regard_io HIDES ICU::uc)
regard_layer(faithful   USES regard_base
                        HIDES regard_documents ICU::uc ICU::i18n nlohmann_json::nlohmann_json)
regard_layer(tokenize   USES regard_settings regard_io regard_faithful HIDES SentencePiece ICU::uc)
regard_layer(models     USES regard_nn regard_tokenize)
regard_layer(model_file USES regard_models)
regard_layer(search     USES regard_models)
regard_layer(align      USES regard_search regard_model_file)
regard_layer(formats    USES regard_documents regard_faithful pugixml::pugixml
                        HIDES LibArchive::LibArchive Gumbo MD4C
                              nlohmann_json::nlohmann_json ICU::uc)
regard_layer(tables     USES regard_settings regard_io regard_formats
                        HIDES LibArchive::LibArchive LibCSV pugixml::pugixml
                              nlohmann_json::nlohmann_json ICU::uc)
regard_layer(engine     USES regard_align regard_documents nlohmann_json::nlohmann_json
                              regard_tables
                        HIDES regard_backend)
# The decoder library ends here. It has no formats, and for the tables a reader of plain TSV.
get_property(REGARD_DECODER_LAYERS GLOBAL PROPERTY REGARD_LAYERS)
list(REMOVE_ITEM REGARD_DECODER_LAYERS regard_formats regard_tables)
regard_layer(metrics    USES regard_base HIDES regard_align regard_faithful
                        ICU::uc nlohmann_json::nlohmann_json)
regard_layer(vision     USES regard_engine regard_tables HIDES regard_backend ${CMAKE_DL_LIBS})
regard_layer(data       USES regard_align regard_tables HIDES regard_documents SentencePiece ICU::uc)
regard_layer(train      USES regard_data regard_metrics regard_engine HIDES ${CMAKE_DL_LIBS})
regard_layer(autoconfig USES regard_train regard_vision)
regard_layer(pipeline   USES regard_autoconfig)
regard_layer(report     USES regard_vision regard_metrics HIDES ICU::uc pugixml::pugixml)
regard_layer(serve      USES regard_vision HIDES regard_report Boost::url Threads::Threads ICU::uc)
regard_layer(commands   HIDES regard_pipeline regard_report regard_serve
                              tomlplusplus::tomlplusplus)
# The back end comes with oneDNN, for AMX and pictures, and in the decoder library without it.
regard_backend_part(onednn OneDNN)
regard_backend_part(lean regard_io)
target_sources(regard_lean PRIVATE src/formats/lean/without_formats.cpp
                                   src/tables/lean/without_tables.cpp)
target_sources(regard_backend PRIVATE $<TARGET_OBJECTS:regard_onednn>)
# Boost's headers are slow to compile, so they get a unit of their own.
file(GLOB_RECURSE serve_sources src/serve/*.cpp)
file(GLOB boost_sources src/serve/boost/*.cpp)
set_target_properties(regard_serve PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${serve_sources} PROPERTIES UNITY_GROUP own)
set_source_files_properties(${boost_sources} PROPERTIES UNITY_GROUP boost)
# Highway compiles a kernel file by having it include itself once for each instruction set.
file(GLOB_RECURSE cpu_kernels src/backend/cpu/*.cpp)
set_source_files_properties(${cpu_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(regard_base PRIVATE REGARD_VERSION="${PROJECT_VERSION}")

include(cmake/Page.cmake)
add_subdirectory(apps/cli)
if(REGARD_QUICK)
  include(cmake/Quick.cmake)
endif()
include(cmake/Cuda.cmake)
include(cmake/Images.cmake)
include(cmake/Mpi.cmake)
if(REGARD_LIBRARIES)
  include(cmake/Libraries.cmake)
endif()

if(SKBUILD)
  add_subdirectory(python)
else()
  include(cmake/Packages.cmake)
endif()

if(REGARD_TESTS OR REGARD_FUZZ)
  enable_testing()
  add_subdirectory(tests/fuzz)
endif()
if(REGARD_TESTS)
  add_subdirectory(tests)
endif()
if(REGARD_BENCH)
  add_subdirectory(bench)
endif()
