add_executable(regard_manual completions.cpp main.cpp man_page.cpp)
target_include_directories(regard_manual PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(regard_manual PRIVATE regard_commands fmt::fmt)
target_compile_options(regard_manual PRIVATE -O0)  # it runs once

set(made regard.1 regard.bash _regard regard.fish)
add_custom_command(OUTPUT ${made} COMMAND regard_manual DEPENDS regard_manual VERBATIM)
add_custom_target(manual ALL DEPENDS ${made})

function(install_made file folder name)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder} RENAME ${name}
          COMPONENT program)
endfunction()
install_made(regard.1 ${CMAKE_INSTALL_MANDIR}/man1 regard.1)
install_made(regard.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions regard)
install_made(_regard ${CMAKE_INSTALL_DATADIR}/zsh/${REGARD_ZSH_FOLDER} _regard)
install_made(regard.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d regard.fish)
