# Builds the libraries from their sources, for the targets that no distribution has them for: the web
# and Windows. scripts/lib/sources.sh fills REGARD_SOURCES with a folder for each. The targets have
# the names that cmake/Dependencies.cmake gives them, and only those that are linked get built.
enable_language(C)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS ON)
set(CMAKE_UNITY_BUILD OFF)
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS -w -ffunction-sections -fdata-sections)

# from_source(TARGET FOLDER [FILES globs] [WITHOUT regex] [SHOWS folders] [HIDES folders]
#             [DEFINES ...] [USES targets] [ALIASES ...]), with paths from that library's FOLDER.
function(from_source target folder)
  cmake_parse_arguments(PARSE_ARGV 2 own "" WITHOUT "FILES;SHOWS;HIDES;DEFINES;USES;ALIASES")
  foreach(paths own_FILES own_SHOWS own_HIDES)
    list(TRANSFORM ${paths} PREPEND ${REGARD_SOURCES}/${folder}/)
  endforeach()
  set(scope INTERFACE)
  if(own_FILES)
    set(scope PUBLIC)
    file(GLOB files ${own_FILES})
    if(own_WITHOUT)
      list(FILTER files EXCLUDE REGEX "/(${own_WITHOUT})[.][a-z]+$")
    endif()
    add_library(${target} STATIC ${files})
    target_include_directories(${target} PRIVATE ${own_HIDES})
  else()
    add_library(${target} INTERFACE)
  endif()
  target_include_directories(${target} SYSTEM ${scope} ${own_SHOWS})
  target_compile_definitions(${target} ${scope} ${own_DEFINES})
  target_link_libraries(${target} ${scope} ${own_USES})
  foreach(alias IN LISTS own_ALIASES)
    add_library(${alias} ALIAS ${target})
  endforeach()
endfunction()

from_source(zlib zlib FILES *.c SHOWS . DEFINES Z_HAVE_UNISTD_H ALIASES ZLIB::ZLIB)
from_source(fmt fmtlib FILES src/format.cc SHOWS include ALIASES fmt::fmt)
from_source(json headers SHOWS . ALIASES nlohmann_json::nlohmann_json)
from_source(highway highway FILES hwy/aligned_allocator.cc hwy/per_target.cc hwy/targets.cc SHOWS .
            DEFINES HWY_STATIC_DEFINE ALIASES PkgConfig::Highway)

set(only_for_training ".*trainer.*|builder|unicode_script|pretokenizer_for_training")
if(NOT EMSCRIPTEN)
  set(only_for_training none)
endif()
from_source(SentencePiece sentencepiece
            FILES src/*.cc src/builtin_pb/*.cc third_party/protobuf-lite/*.cc third_party/absl/flags/*.cc
            WITHOUT ".*_test|.*_main|testharness|${only_for_training}"
            SHOWS src HIDES . src/builtin_pb third_party third_party/protobuf-lite)
configure_file(${REGARD_SOURCES}/sentencepiece/config.h.in sentencepiece/config.h)
target_include_directories(SentencePiece PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/sentencepiece)
target_compile_definitions(SentencePiece PRIVATE HAVE_PTHREAD=1)

include(Icu.cmake)
if(EMSCRIPTEN)
  # Few of their lines are hot, and every byte is downloaded.
  foreach(target fmt icu SentencePiece)
    target_compile_options(${target} PRIVATE -Oz)
  endforeach()
  # The layers that need these are no part of the decoder.
  from_source(none headers ALIASES pugixml::pugixml LibArchive::LibArchive Boost::url
                                   tomlplusplus::tomlplusplus)
  return()
endif()

from_source(headers headers SHOWS . ALIASES tomlplusplus::tomlplusplus CLI11::CLI11)
from_source(LibCSV libcsv FILES libcsv.c SHOWS .)
from_source(pugixml pugixml FILES src/pugixml.cpp SHOWS src ALIASES pugixml::pugixml)
from_source(Gumbo gumbo-parser FILES src/*.c SHOWS src)
from_source(MD4C md4c FILES src/md4c.c SHOWS src)

file(CONFIGURE OUTPUT url.cpp CONTENT "#include <boost/url/src.hpp>\n")
add_library(boost_url STATIC ${CMAKE_CURRENT_BINARY_DIR}/url.cpp)
target_link_libraries(boost_url PUBLIC headers ws2_32 mswsock)
add_library(Boost::url ALIAS boost_url)

include(Archive.cmake)
if(REGARD_TESTS)
  from_source(gtest googletest FILES googletest/src/gtest-all.cc googlemock/src/gmock-all.cc
              SHOWS googletest/include googlemock/include HIDES googletest googlemock
              ALIASES GTest::gmock)
  from_source(gtest_main googletest FILES googletest/src/gtest_main.cc USES gtest
              ALIASES GTest::gtest_main)
  target_compile_options(gtest PRIVATE -O0)
endif()
