# What `cmake --install` and CPack deliver: the program, the libraries with their headers, and the manual.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/starling)
set(inner_headers ${CMAKE_INSTALL_INCLUDEDIR}/starling/detail)

# starling_install(COMPONENT TARGET...): the targets and the top header of one source folder.
function(starling_install component)
  foreach(target ${ARGN})
    string(REPLACE starling_ "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${ARGN} EXPORT starling-${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${inner_headers})
  install(EXPORT starling-${component} NAMESPACE starling:: DESTINATION ${package_folder})
  install(DIRECTORY ${component}/include/ TYPE INCLUDE)
endfunction()

# The primitives are templates, so their users need every header.
starling_install(primitives starling_primitives)
install(DIRECTORY primitives DESTINATION ${inner_headers}
  FILES_MATCHING PATTERN *.hpp PATTERN *.cuh PATTERN include EXCLUDE)

if(TARGET starling_sim)
  starling_install(sim starling_io starling_particles starling_scene starling_sim starling_solver)
  # Only what <starling/sim.hpp> includes.
  foreach(header
      device memory_needs numerical_failure report settings simulation io/file_labels io/snapshot math/number
      math/vector particles/particles ranks/communicator ranks/stretch
      scene/change scene/labels scene/picture_settings scene/scene units/constants
      units/units)
    get_filename_component(folder sim/${header} DIRECTORY)
    install(FILES sim/${header}.hpp DESTINATION ${inner_headers}/${folder})
  endforeach()
endif()
configure_file(cmake/starling-config.cmake.in starling-config.cmake @ONLY)
write_basic_package_version_file(starling-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/starling-config.cmake ${PROJECT_BINARY_DIR}/starling-config-version.cmake
  DESTINATION ${package_folder})

if(TARGET starling)
  install(TARGETS starling)
endif()
install(FILES README.md LICENSE CITATION.cff CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Starling")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(STARLING_VIEWER)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libgl1) # loaded at run time
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libhdf5-dev, libtomlplusplus-dev, zlib1g-dev")
include(CPack)
