# ICU, with only the code and the data that Regard calls on. Its data is 31 MB in all.

# Sentence boundaries and abbreviations, a regular expression's \X and \b, emoji, and a region's script.
set(wanted "brkitr/(sent.*[.]brk|(char|word)[.]brk|.*[.]res)" uemoji.icu likelySubtags.res)
set(left_out COLLATION FORMATTING TRANSLITERATION IDNA SERVICE FILE_IO)
if(EMSCRIPTEN)
  list(APPEND left_out LEGACY_CONVERSION)  # JavaScript's strings are Unicode already
else()
  # Encodings, and the names of languages and of characters.
  list(APPEND wanted ".*[.](cnv|icu|nrm)" "lang/.*" "(region/)?(en|root|pool|res_index)[.]res"
              metadata.res)
endif()
list(TRANSFORM left_out REPLACE ".+" "UCONFIG_NO_\\0=1")

from_source(icu icu FILES source/common/*.cpp source/i18n/regex*.cpp source/i18n/rematch.cpp
                          source/i18n/repattrn.cpp source/i18n/ucln_in.cpp
            SHOWS source/common source/i18n DEFINES U_STATIC_IMPLEMENTATION ${left_out}
            ALIASES ICU::uc ICU::i18n)
# Without its own idea of the machine's code page, ICU reads and writes UTF-8.
target_compile_definitions(icu PRIVATE U_COMMON_IMPLEMENTATION U_ENABLE_DYLOAD=0
                               PUBLIC U_CHARSET_IS_UTF8=1)

find_program(ICUPKG icupkg PATHS /usr/sbin REQUIRED NO_CMAKE_FIND_ROOT_PATH)
find_program(GENCCODE genccode PATHS /usr/sbin REQUIRED NO_CMAKE_FIND_ROOT_PATH)
file(GLOB all_data ${REGARD_SOURCES}/icu/source/data/in/icudt*l.dat)
cmake_path(GET all_data STEM name)
string(REGEX REPLACE "l$" "" symbol ${name})
execute_process(COMMAND ${ICUPKG} --ignore-deps --list ${all_data} OUTPUT_VARIABLE items
                COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" items "${items}")
list(JOIN wanted "|" wanted)
list(FILTER items EXCLUDE REGEX "^(${wanted})$")
list(JOIN items "\n" items)
file(CONFIGURE OUTPUT unwanted.lst CONTENT "${items}")
add_custom_command(OUTPUT ${name}_dat.c DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/unwanted.lst VERBATIM
                   COMMAND ${ICUPKG} --ignore-deps --remove unwanted.lst ${all_data} ${name}.dat
                   COMMAND ${GENCCODE} --quiet ${name}.dat)
add_library(icu_data STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}_dat.c)
target_include_directories(icu_data PRIVATE ${REGARD_SOURCES}/icu/source/common)
target_compile_definitions(icu_data PRIVATE ${name}_dat=${symbol}_dat)
target_link_libraries(icu PRIVATE icu_data)
