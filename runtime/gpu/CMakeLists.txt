# The same host code over two devices: the simulator, and CUDA if its toolkit is installed.
file(GLOB common_sources CONFIGURE_DEPENDS *.c ../tune/gpu/kernels.c)
add_library(prange_gpu_common OBJECT ${common_sources})
target_link_libraries(prange_gpu_common PUBLIC prange_runtime)

add_library(prange_cudasim STATIC sim/device.c sim/fiber.c sim/threads.c ../tune/gpu/simulated.c)
target_link_libraries(prange_cudasim PUBLIC prange_gpu_common)

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_library(prange_cuda STATIC cuda/device.c cuda/inspect.c cuda/staging.c ../tune/gpu/nvrtc.c)
  target_compile_definitions(prange_cuda PRIVATE PRANGE_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(prange_cuda PUBLIC prange_gpu_common CUDA::cudart_static)
endif()
