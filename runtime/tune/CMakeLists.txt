# The tuner joins the CPU library, of which a program links it only under --tune.

# The headers that code compiled at run time includes, as initializers of C strings.
set(table "")
foreach(header ${headers})
  if(NOT header MATCHES "(prange|random|philox)\\.h$")
    file(READ ${PROJECT_SOURCE_DIR}/runtime/${header} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
    get_filename_component(name ${header} NAME)
    string(APPEND table "{\"${name}\", \"${bytes}\"},\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT headers.inc CONTENT "${table}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(prange_tuner OBJECT ${sources})
target_include_directories(prange_tuner PRIVATE ../include ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(prange_tuner PRIVATE _GNU_SOURCE)
target_sources(prange_runtime PRIVATE $<TARGET_OBJECTS:prange_tuner>)

add_executable(prange-tune command/main.c)
target_compile_definitions(prange-tune PRIVATE _GNU_SOURCE)
target_link_libraries(prange-tune PRIVATE prange_runtime)
