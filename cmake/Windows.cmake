# The program for Windows, and what goes into its zip.
enable_language(RC)
add_library(regard_manifest OBJECT packaging/windows/regard.rc)
set_target_properties(regard_manifest PROPERTIES COMPILE_OPTIONS "")
set_source_files_properties(packaging/windows/regard.rc PROPERTIES
                            OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/windows/regard.manifest)
target_link_libraries(regard_os INTERFACE $<TARGET_OBJECTS:regard_manifest>)
add_dependencies(regard_os regard_manifest)
# src/os/windows/utf8_paths.cpp says why.
set(do_in _ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
target_compile_definitions(regard_os PRIVATE REGARD_DO_IN="${do_in}")
target_link_options(regard_os INTERFACE LINKER:--wrap=${do_in},--undefined=__wrap_${do_in})
# The server waits until a socket is ready, and peeks. Completion ports can do neither.
target_compile_definitions(regard_serve PRIVATE _WIN32_WINNT=0x0A00 BOOST_ASIO_DISABLE_IOCP)

install(TARGETS regard RUNTIME DESTINATION . COMPONENT zip)
regard_install_manual(. zip)
regard_install_web(. zip)
