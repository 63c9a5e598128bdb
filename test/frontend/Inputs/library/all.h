#include "kernel.h"
#include "weight.h"
