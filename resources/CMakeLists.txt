# The program finds its samples relative to itself, in the build folder as when installed.
file(GLOB_RECURSE samples CONFIGURE_DEPENDS samples/*.gz samples/*.py)
file(COPY samples DESTINATION ${PROJECT_BINARY_DIR}/share/opscope PATTERN __pycache__ EXCLUDE)
install(DIRECTORY samples DESTINATION share/opscope PATTERN __pycache__ EXCLUDE)

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES devices.json DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES desktop/opscope.bash DESTINATION ${data}/bash-completion/completions RENAME opscope)
if(OPSCOPE_WINDOW)
    set(desktop COMPONENT desktop)
    install(FILES desktop/opscope.xml DESTINATION ${data}/mime/packages ${desktop})
    install(FILES desktop/opscope.metainfo.xml DESTINATION ${data}/metainfo RENAME local.opscope.opscope.metainfo.xml ${desktop})
    install(FILES desktop/opscope.desktop DESTINATION ${data}/applications ${desktop})
    install(FILES icons/opscope.svg DESTINATION ${data}/icons/hicolor/scalable/apps ${desktop})
    install(FILES icons/opscope.png DESTINATION ${data}/icons/hicolor/256x256/apps ${desktop})
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
file(ARCHIVE_CREATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/opscope.1.gz PATHS ${CMAKE_CURRENT_SOURCE_DIR}/desktop/opscope.1
     FORMAT raw COMPRESSION GZip)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS desktop/opscope.1 ${samples})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/opscope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The program finds the recorder, which is part of the Python module, in the same way.
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/opscope/*.py
     python/opscope/py.typed)
foreach(file ${python_files})
    cmake_path(GET file PARENT_PATH folder)
    configure_file(python/${file} ${PROJECT_BINARY_DIR}/lib/python3/dist-packages/${file} COPYONLY)
    install(FILES python/${file} DESTINATION lib/python3/dist-packages/${folder})
endforeach()

# Debian's triggers refresh the MIME and desktop databases, so the package needs no scripts.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The opscope project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, shared-mime-info, desktop-file-utils, hicolor-icon-theme")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Shows which line of code, op type or name scope owns the time in a PyTorch,
JAX, TensorFlow or tfprof profile, in a window or in the terminal.")
include(CPack)
