cmake_minimum_required(VERSION 3.20)
project(prange VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Werror)

find_library(ISL_LIBRARY isl REQUIRED)

# One library for each folder of the compiler, linked to the folders that it may include.
function(prange_add_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c ${PROJECT_SOURCE_DIR}/${folder}/*/*.c)
  if(sources)
    add_library(prange_${folder} STATIC ${sources})
    target_include_directories(prange_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(prange_${folder} PUBLIC ${ARGN})
  endif()
endfunction()

prange_add_folder(ir m)
prange_add_folder(analysis prange_ir ${ISL_LIBRARY})
prange_add_folder(transforms prange_analysis)
prange_add_folder(codegen prange_analysis)
