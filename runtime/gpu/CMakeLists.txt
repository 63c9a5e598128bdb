# The same host code over two devices: the simulator, and CUDA if its toolkit is installed.
file(GLOB common_sources CONFIGURE_DEPENDS *.c)
add_library(prange_gpu_common OBJECT ${common_sources})
target_link_libraries(prange_gpu_common PUBLIC prange_runtime)

add_library(prange_cudasim STATIC sim/device.c sim/fiber.c sim/threads.c)
target_link_libraries(prange_cudasim PUBLIC prange_gpu_common)

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_library(prange_cuda STATIC cuda/device.c cuda/staging.c)
  target_link_libraries(prange_cuda PUBLIC prange_gpu_common CUDA::cudart_static)
endif()
