# regard_layer(NAME [USES ...] [HIDES ...]) makes the library regard_NAME from src/NAME.
# USES are dependencies that its headers show, and HIDES are those that only its sources see.
function(regard_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;HIDES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/${name}/module/")  # loaded on first use
  add_library(regard_${name} STATIC ${sources})
  target_include_directories(regard_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                            PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(regard_${name} PUBLIC ${layer_USES} PRIVATE ${layer_HIDES})
endfunction()
