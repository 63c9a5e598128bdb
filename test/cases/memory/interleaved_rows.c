// Neighbouring iterations share rows, but not elements: they take different colours, or different members.
#include <stdio.h>

typedef struct Cell {
    double now, next;
    int kind;
} Cell;

void sweep(int n, int colour, int skew, double **u) {
#pragma prange
    for (int i = 1; i < n - 1; i++) // expect: guarded
        for (int j = 1 + (skew * i + colour) % 2; j < n - 1; j += 2)
            u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
}

void spread(int n, Cell **grid) {
#pragma prange
    for (int i = 1; i < n - 1; i++) // expect: guarded
        for (int j = 0; j < n; j++) grid[i][j].next += grid[i - 1][j].now + grid[i + 1][j].now * grid[i][j].kind;
}

int main(void) {
    enum { N = 41 };
    static double values[N][N], *u[N];
    static Cell cells[N][N], *grid[N];
    for (int i = 0; i < N; i++) {
        u[i] = values[i * 3 % N], grid[i] = cells[i];
        for (int j = 0; j < N; j++) values[i][j] = cells[i][j].now = (i * j + j) % 13, cells[i][j].kind = j % 3;
    }
    for (int k = 0; k < 4; k++) sweep(N, k % 2, k < 2, u);
    spread(N, grid);
    grid[30] = grid[7];
    spread(N, grid);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) printf("%.10g %g\n", values[i][j], cells[i][j].next);
}
