# `cmake --install`, and the packages that `cpack` makes. All that the command needs is inside it.
include(GNUInstallDirs)

install(TARGETS corewright libcorewright)
if(TARGET corewright-llvm)
  install(TARGETS corewright-llvm)
endif()
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES README.md ARCHITECTURE.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples targets DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES packaging/completion.bash RENAME corewright
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES packaging/completion.zsh RENAME _corewright
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# It finds the prefix from its own place, so the installation can be moved.
file(RELATIVE_PATH up_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(packaging/corewright.pc.in corewright.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/corewright.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(
  OUTPUT corewright.1
  COMMAND ${CMAKE_COMMAND} -DCOREWRIGHT=$<TARGET_FILE:corewright> -DVERSION=${PROJECT_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/man.cmake
  DEPENDS corewright cmake/man.cmake packaging/corewright.1.in
  VERBATIM)
add_custom_target(man_page ALL DEPENDS corewright.1)
install(FILES ${PROJECT_BINARY_DIR}/corewright.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Corewright project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, newlib-source, xz-utils, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "rustc-web, rust-web-src, verilator, iverilog, yosys, nextpnr-ice40, default-jdk-headless")
include(CPack)
