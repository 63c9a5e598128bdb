/* c = a b in double precision, in the loop order that suits a cache. a is m by depth, b is depth by n. */

void matmul_f64(int m, int n, int depth, const double *a, const double *b, double *c)
{
#pragma prange
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0.0;
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * depth + k] * b[k * n + j];
    }
}
