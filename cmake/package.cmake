# prange as others use it: the CMake package, pkg-config, installation and CPack.
# The build tree has the layout of an installed one, so either can be a CMAKE_PREFIX_PATH.

include(CMakePackageConfigHelpers)
set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/prange)
configure_file(cmake/prange-config.cmake ${package_folder}/prange-config.cmake COPYONLY)
configure_file(cmake/prange-parallelize.cmake ${package_folder}/prange-parallelize.cmake COPYONLY)
write_basic_package_version_file(${package_folder}/prange-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(packaging/prange.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/prange.pc @ONLY)

# For a project that builds prange as a part of itself.
set_property(GLOBAL PROPERTY PRANGE_PREFIX ${PROJECT_BINARY_DIR})
include(cmake/prange-parallelize.cmake)
add_custom_target(prange_toolchain)
foreach(part prange prange_runtime prange_cudasim prange_cuda)
  if(TARGET ${part})
    add_dependencies(prange_toolchain ${part})
  endif()
endforeach()
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The folders' names are fixed, because prange finds include/ and lib/ beside its own bin/.
install(TARGETS prange prange-tune DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/bin/prange-cc DESTINATION bin)
install(DIRECTORY runtime/include ${PROJECT_BINARY_DIR}/lib DESTINATION .)
install(FILES packaging/prange.1 packaging/prange-cc.1 packaging/prange-tune.1 DESTINATION share/man/man1)
install(FILES packaging/prange.bash DESTINATION share/bash-completion/completions RENAME prange)
install(DIRECTORY docs/ DESTINATION share/doc/prange)
install(FILES LICENSE DESTINATION share/doc/prange RENAME copyright)

# The frontend reads Clang's own headers, such as <stddef.h>. With a copy of them, an installation needs no LLVM.
get_directory_property(clang_folder DIRECTORY frontend DEFINITION clang_folder)
file(REAL_PATH ${clang_folder}/include clang_headers)
install(DIRECTORY ${clang_headers}/ DESTINATION lib/prange/clang/include)
install(FILES packaging/NOTICE DESTINATION share/doc/prange)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The prange authors")
set(CPACK_PACKAGE_VENDOR "The prange authors")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, binutils, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++") # for cudasim
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libomp-dev, nvidia-cuda-toolkit")
include(CPack)
