# What generated programs include and link, laid out in the build tree as it is when installed.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
foreach(header ${headers})
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

# These libraries end up in the user's programs, so they are optimised and uninstrumented however prange is built.
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O2;-fno-sanitize=all;-fno-lto>")

file(GLOB sources CONFIGURE_DEPENDS cpu/*.c)
add_library(prange_runtime STATIC ${sources})
set_target_properties(prange_runtime PROPERTIES OUTPUT_NAME prange)
target_include_directories(prange_runtime PUBLIC include ${PROJECT_SOURCE_DIR})

add_subdirectory(tune)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gpu/CMakeLists.txt)
  add_subdirectory(gpu)
endif()
