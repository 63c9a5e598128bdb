# What find_package(prange) reads, from <prefix>/lib/cmake/prange.
get_filename_component(prange_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
set_property(GLOBAL PROPERTY PRANGE_PREFIX ${prange_PREFIX})
include(${CMAKE_CURRENT_LIST_DIR}/prange-parallelize.cmake)
