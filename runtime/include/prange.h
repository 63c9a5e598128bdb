/* prange.h: threads, devices and random numbers for programs that use prange. It is valid from C89 on, and includes
 * no system header. */
#ifndef PRANGE_H
#define PRANGE_H

#include "prange/random.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These need prange's run-time library. */
int prange_thread_id(void);           /* from 0; 0 outside a parallel loop */
int prange_thread_count(void);        /* the most threads that a loop without a `threads` clause gets */
int prange_device_count(void);        /* 0 on the OpenMP back end */
int prange_set_device(int device);    /* for the calling thread; 0, or -1 if there is no such device */
void prange_set_stream(void *stream); /* a cudaStream_t for the calling thread's loops; null restores the default */

#ifdef __cplusplus
}
#endif

#endif
