# cmake -B build -DCMAKE_PREFIX_PATH=<prange's prefix>, or -DPRANGE_SOURCE=<prange's sources>
cmake_minimum_required(VERSION 3.21)
project(stats C)

if(PRANGE_SOURCE)
  include(FetchContent)
  FetchContent_Declare(prange SOURCE_DIR ${PRANGE_SOURCE}) # or GIT_REPOSITORY, or URL
  FetchContent_MakeAvailable(prange)
else()
  find_package(prange REQUIRED)
endif()

set(BACKEND openmp CACHE STRING "Where the loops run")
add_library(stats stats.c)
prange_parallelize(stats BACKEND ${BACKEND} OPTIONS --werror)

add_executable(main main.c)
target_link_libraries(main PRIVATE stats)
