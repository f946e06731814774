# Makes strings of the library from the pages, and from lists of words.

function(read_files variable folder)
  set(joined "")
  foreach(name IN LISTS ARGN)
    cmake_path(SET path NORMALIZE ${PROJECT_SOURCE_DIR}/src/${folder}/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

# Defines `name`, which the `header` of `layer` declares.
function(embed_text layer header name text)
  string(MAKE_C_IDENTIFIER ${name} stem)
  set(source ${PROJECT_BINARY_DIR}/${stem}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
#include "@layer@/@header@"

const std::string_view @name@ = R"embedded(@text@)embedded";
]=])
  target_sources(regard_${layer} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# A page's scripts are plain ones that share one scope, so each comes after those that it uses.
function(embed_page layer header name)
  cmake_parse_arguments(PARSE_ARGV 3 page "" FROM "STYLES;SCRIPTS")
  read_files(page ${page_FROM} index.html)
  read_files(style ${page_FROM} ${page_STYLES})
  read_files(script ${page_FROM} ${page_SCRIPTS})
  string(REPLACE "@STYLE@" "${style}" page "${page}")
  string(REPLACE "@SCRIPT@" "${script}" page "${page}")
  embed_text(${layer} ${header} ${name} "${page}")
endfunction()

read_files(abbreviations documents abbreviations.txt)
embed_text(documents abbreviations.h regard::kAbbreviationsText "${abbreviations}")
if(EMSCRIPTEN)
  return()
endif()

set(drawing elements.js theme.js attention.js figure.js line_chart.js heat_map.js link_diagram.js
            linked_words.js picture_view.js word_view.js head_view.js sentence_view.js)
embed_page(report report.h regard::kPageText FROM report/page STYLES style.css
           SCRIPTS ${drawing} sentence_list.js charts_view.js main.js)

list(TRANSFORM drawing PREPEND ../../report/page/)
set(styles ../../report/page/style.css style.css)
set(desk asker.js answer_view.js output_view.js main.js)
embed_page(serve embedded.h regard::serve::kPageText FROM serve/page STYLES ${styles}
           SCRIPTS ${drawing} client.js ${desk})
embed_page(web exported_page.h regard::web::kPageText FROM serve/page
           STYLES ${styles} ../../web/page/style.css SCRIPTS ${drawing} ../../web/page/client.js ${desk})
read_files(openapi serve openapi.json)
embed_text(serve embedded.h regard::serve::kOpenApiText "${openapi}")
