# What is installed beside the program. scripts/deb makes packages of it.

# Debian's zsh looks in a folder of its own, but only under /usr.
if(EXISTS /etc/debian_version AND CMAKE_INSTALL_PREFIX STREQUAL /usr)
  set(REGARD_ZSH_FOLDER vendor-completions)
else()
  set(REGARD_ZSH_FOLDER site-functions)
endif()
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_subdirectory(apps/manual)
endif()
regard_install_web(${CMAKE_INSTALL_DATADIR}/regard program)
set(manual_folder ${CMAKE_INSTALL_DATADIR}/doc/regard)
regard_install_manual(${manual_folder} program)
install(FILES LICENSE DESTINATION ${manual_folder} RENAME copyright COMPONENT program)
