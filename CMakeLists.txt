cmake_minimum_required(VERSION 3.21)
project(prange VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Source-to-source compiler that runs marked C loops on threads, vector lanes and GPUs")

option(PRANGE_SANITIZE "Build the compiler under AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PRANGE_FUZZ "Also build the fuzzers in test/fuzz; needs Clang" OFF)
option(PRANGE_WERROR "Treat warnings in prange's own code as errors" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
# Assertions stay on in every build: stopping is better than emitting a wrong program.
foreach(flags CMAKE_C_FLAGS_RELEASE CMAKE_C_FLAGS_RELWITHDEBINFO CMAKE_C_FLAGS_MINSIZEREL)
  string(REPLACE "-DNDEBUG" "" ${flags} "${${flags}}")
endforeach()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra $<$<BOOL:${PRANGE_WERROR}>:-Werror>)

# The runtime goes into users' programs, so it comes before the sanitizers.
add_subdirectory(runtime)

if(PRANGE_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(PRANGE_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PRANGE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

find_library(ISL_LIBRARY isl REQUIRED)
find_package(Threads REQUIRED)

function(prange_folder_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# One library for each folder of the compiler, linked to the folders that it may include.
function(prange_add_folder folder)
  prange_folder_sources(sources ${folder})
  add_library(prange_${folder} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.c)
  target_include_directories(prange_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(prange_${folder} PUBLIC ${ARGN})
endfunction()

file(CONFIGURE OUTPUT empty.c CONTENT "")
prange_add_folder(ir m)
prange_add_folder(analysis prange_ir ${ISL_LIBRARY})
prange_add_folder(transforms prange_analysis)
prange_add_folder(codegen prange_analysis)
add_subdirectory(frontend)

# The tests take FileCheck and clang from the LLVM that the frontend found.
get_directory_property(llvm_tools DIRECTORY frontend DEFINITION LLVM_TOOLS_BINARY_DIR)
file(CONFIGURE OUTPUT llvm-tools.txt CONTENT "${llvm_tools}")

# The HTML report's style sheet, as the initializer of a C string.
file(READ driver/report/page.css style_sheet HEX)
string(REGEX REPLACE "(..)" "0x\\1," style_sheet ${style_sheet})
file(CONFIGURE OUTPUT generated/driver/report/page.css.inc CONTENT "${style_sheet}0\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS driver/report/page.css)

prange_folder_sources(driver_sources driver)
list(FILTER driver_sources EXCLUDE REGEX "/main\\.c$")
add_library(prange_driver STATIC ${driver_sources})
target_include_directories(prange_driver PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(prange_driver PUBLIC _GNU_SOURCE PRANGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(prange_driver PUBLIC prange_codegen prange_transforms prange_frontend Threads::Threads
                                           ${CMAKE_DL_LIBS})

add_executable(prange driver/main.c)
target_link_libraries(prange PRIVATE prange_driver)
add_custom_command(TARGET prange POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink prange $<TARGET_FILE_DIR:prange>/prange-cc)

if(PRANGE_FUZZ)
  add_subdirectory(test/fuzz)
endif()

include(cmake/package.cmake)
