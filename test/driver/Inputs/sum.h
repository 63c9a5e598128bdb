#ifndef SCALE
#define SCALE 1
#endif

long sum(long n);
