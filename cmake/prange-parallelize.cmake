# prange_parallelize(<target> [BACKEND openmp|cuda|cudasim] [OPTIONS <prange options>...])
#
# Compiles the target's C files through prange, and links it, or whatever links to it, with prange's runtime.
# The global property PRANGE_PREFIX names the folder that holds bin/, include/ and lib/.

function(prange_parallelize target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" BACKEND OPTIONS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "prange_parallelize: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_BACKEND)
    set(arg_BACKEND openmp)
  elseif(NOT arg_BACKEND MATCHES "^(openmp|cuda|cudasim)$")
    message(FATAL_ERROR "prange_parallelize: BACKEND must be openmp, cuda or cudasim, not '${arg_BACKEND}'")
  endif()
  get_property(prefix GLOBAL PROPERTY PRANGE_PREFIX)

  get_property(other_launcher TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER
               ${prefix}/bin/prange --backend=${arg_BACKEND} ${arg_OPTIONS} ${other_launcher})
  set_property(TARGET ${target} APPEND PROPERTY INCLUDE_DIRECTORIES ${prefix}/include)

  set(libraries ${prefix}/lib/libprange.a)
  if(NOT arg_BACKEND STREQUAL "openmp")
    list(PREPEND libraries ${prefix}/lib/libprange_${arg_BACKEND}.a)
  endif()
  if(arg_BACKEND STREQUAL "cuda")
    find_package(CUDAToolkit REQUIRED)
    get_target_property(cuda_runtime CUDA::cudart_static IMPORTED_LOCATION)
    list(APPEND libraries ${cuda_runtime} ${CMAKE_DL_LIBS} rt)
  endif()
  list(APPEND libraries -fopenmp m -pthread)

  # Properties rather than target_link_libraries, whose two signatures cannot be mixed on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()

  if(TARGET prange_toolchain) # prange is part of this build, by FetchContent or add_subdirectory
    add_dependencies(${target} prange_toolchain)
  endif()
endfunction()
