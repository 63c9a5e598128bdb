/* Copy the values below a limit, in order. Returns how many there are. */

long filter(long n, float limit, const float *x, float *kept)
{
    long count = 0;
#pragma prange
    for (long i = 0; i < n; i++)
        if (x[i] < limit)
            kept[count++] = x[i];
    return count;
}
