/* The running total of a vector. */

void scan(long n, const double *x, double *total)
{
    double sum = 0.0;
#pragma prange
    for (long i = 0; i < n; i++) {
        sum += x[i];
        total[i] = sum;
    }
}
