// prange/cuda.h: everything that generated kernels use. It compiles as CUDA, and as C++ for the simulator.
#pragma once
#include "cuda/bins.h"
#include "cuda/claims.h"
#include "cuda/complex.h"
#include "cuda/contract.h"
#include "cuda/library.h"
#include "cuda/math.h"
#include "cuda/memory.h"
#include "cuda/reduce.h"
#include "cuda/scan.h"
#include "cuda/spread.h"
