# LLVM's version file accepts only its own major and minor version, so find an installation and check it here.
# The oldest keeps a build folder working when a newer one is added; LLVM_DIR chooses another.
file(GLOB llvm_prefixes /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
foreach(prefix IN LISTS llvm_prefixes)
  if(NOT LLVM_DIR AND EXISTS ${prefix}/include/clang/AST/AST.h)
    set(LLVM_DIR ${prefix}/lib/cmake/llvm)
  endif()
endforeach()
find_package(LLVM REQUIRED CONFIG)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "prange needs LLVM 19 or later, but found ${LLVM_VERSION}; set LLVM_DIR")
endif()
find_package(Clang REQUIRED CONFIG PATHS ${LLVM_LIBRARY_DIR}/cmake/clang NO_DEFAULT_PATH)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(prange_frontend STATIC ${sources})
target_include_directories(prange_frontend SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
set(clang_folder ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})
target_compile_definitions(prange_frontend PRIVATE PRANGE_CLANG_RESOURCE_DIR="${clang_folder}")
target_link_libraries(prange_frontend PUBLIC prange_ir)

# Clang's headers take most of the time to compile: read them once, and leave their debug information out.
set_target_properties(prange_frontend PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(prange_frontend PRIVATE -O1 -g0 -fno-rtti -fno-exceptions)

# Loading the shared Clang takes as long as parsing a usual file, so optimised builds link its archives where they can.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  include(CheckCXXSourceCompiles)
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM[A-Z]*.a)
  set(CMAKE_REQUIRED_LIBRARIES -Wl,--gc-sections -Wl,--start-group ${archives} -Wl,--end-group z zstd)
  check_cxx_source_compiles([[
    namespace clang { class Sema; void ParseAST(Sema &, bool, bool); }
    auto *volatile parse = clang::ParseAST;
    int main() { return !parse; }
  ]] PRANGE_STATIC_CLANG)
endif()
if(PRANGE_STATIC_CLANG)
  target_link_libraries(prange_frontend PRIVATE ${CMAKE_REQUIRED_LIBRARIES})
  target_link_options(prange_frontend INTERFACE -no-pie -static-libstdc++) # spares the loader most of its relocations
else()
  target_link_libraries(prange_frontend PRIVATE clang-cpp LLVM)
endif()
