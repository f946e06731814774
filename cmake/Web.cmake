# The npm package, which scripts/web builds with Emscripten: the decoder library under a cover.
set(package ${PROJECT_SOURCE_DIR}/src/web/package)

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/web/module/*.cpp)
list(TRANSFORM REGARD_DECODER_LAYERS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_executable(regard_wasm ${sources} src/report/packing.cpp ${objects} $<TARGET_OBJECTS:regard_lean>)
target_include_directories(regard_wasm PRIVATE include src)
target_link_libraries(regard_wasm PRIVATE fmt::fmt nlohmann_json::nlohmann_json ICU::uc ZLIB::ZLIB
                                          PkgConfig::Highway SentencePiece)
set_target_properties(regard_wasm PROPERTIES OUTPUT_NAME index LINK_DEPENDS ${package}/cover.js)
# The cover fetches and compiles the code itself, so the same script serves Node. Above -O1 the
# link would run wasm-opt, which in conda-forge's Emscripten is too old for it.
target_link_options(regard_wasm PRIVATE -O1 --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web
                    -sEXPORT_NAME=createDecoder -sINCOMING_MODULE_JS_API=instantiateWasm
                    -sEXPORTED_FUNCTIONS=_regard_open,_regard_call,_malloc,_free
                    -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
                    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sINITIAL_HEAP=4MB -sSTACK_SIZE=1MB
                    --extern-post-js=${package}/cover.js)

# The engine names these two layers, so they are built, but only as the decoder has them.
set_property(TARGET regard_formats PROPERTY SOURCES src/formats/lean/without_formats.cpp)
set_property(TARGET regard_tables PROPERTY SOURCES src/tables/lean/without_tables.cpp)

# What computes is optimised for speed, and the rest for the size of the download.
foreach(target IN LISTS REGARD_DECODER_LAYERS ITEMS regard_lean regard_wasm)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  if(NOT target MATCHES "backend|search")
    target_compile_options(${target} PRIVATE -Os)
  endif()
endforeach()

configure_file(${package}/package.json.in package.json @ONLY)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/index.js ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/index.wasm
              ${package}/index.d.ts ${PROJECT_BINARY_DIR}/package.json DESTINATION . COMPONENT npm)
install(FILES docs/web.md RENAME README.md DESTINATION . COMPONENT npm)
