// A weighted histogram of samples from [0, 1). weighted.py calls it.
void weighted_histogram(long n, int bins, const double *x, const double *weight, double *total) {
#pragma prange
  for (long i = 0; i < n; i++)
    total[(int)(x[i] * bins)] += weight[i];
}
