/* c = a times the transpose of b. a is m by depth, b is n by depth. */

void matmul_bt(int m, int n, int depth, const float *a, const float *b, float *c)
{
#pragma omp parallel for
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0.0f;
#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < depth; k++)
                sum += a[i * depth + k] * b[j * depth + k];
            c[i * n + j] = sum;
        }
}
