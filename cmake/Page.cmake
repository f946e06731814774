# Joins the files of the report's page into one string of the library. They are plain scripts that
# share one scope, so each comes after those that it uses.
set(page_folder ${PROJECT_SOURCE_DIR}/src/report/page)
set(page_scripts elements.js attention.js figure.js line_chart.js heat_map.js link_diagram.js
                 linked_words.js picture_view.js sentence_view.js sentence_list.js charts_view.js main.js)

function(read_page_files variable)
  set(joined "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_folder}/${name})
    file(READ ${page_folder}/${name} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

read_page_files(page index.html)
read_page_files(page_style style.css)
read_page_files(page_script ${page_scripts})
string(REPLACE "@STYLE@" "${page_style}" page "${page}")
string(REPLACE "@SCRIPT@" "${page_script}" page "${page}")
file(CONFIGURE OUTPUT page_text.cpp @ONLY CONTENT [=[
#include "report/page_text.h"

const std::string_view regard::kPageText = R"page(@page@)page";
]=])
target_sources(regard_report PRIVATE ${PROJECT_BINARY_DIR}/page_text.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/page_text.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
