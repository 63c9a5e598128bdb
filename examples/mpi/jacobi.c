// Jacobi's method for a plate with one hot edge. Each rank has a strip of rows, and trades edge rows with its
// neighbours. On a GPU the strips stay on the device, and only those rows are copied.
//
//   prange mpicc -O2 jacobi.c -o jacobi && mpirun -n 2 ./jacobi
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 240, STEPS = 400 };

// Rows 1 to `rows` are this rank's; rows 0 and `rows` + 1 are copies of its neighbours' edges.
static void exchange_halos(int rows, double *u, int above, int below) {
  double *first = u + SIDE, *last = u + rows * SIDE, *top = u, *bottom = last + SIDE;
#pragma prange update host(u[SIDE : SIDE], u[rows * SIDE : SIDE])
  MPI_Sendrecv(first, SIDE, MPI_DOUBLE, above, 0, bottom, SIDE, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(last, SIDE, MPI_DOUBLE, below, 1, top, SIDE, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma prange update device(u[0 : SIDE], u[(rows + 1) * SIDE : SIDE])
}

static void relax(int rows, const double *u, double *next) {
#pragma prange
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j < SIDE - 1; j++)
      next[i * SIDE + j] =
          0.25 * (u[(i - 1) * SIDE + j] + u[(i + 1) * SIDE + j] + u[i * SIDE + j - 1] + u[i * SIDE + j + 1]);
}

int main(int argc, char **argv) {
  int provided, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  int rows = SIDE * (rank + 1) / ranks - SIDE * rank / ranks, cells = (rows + 2) * SIDE;
  double *u = calloc(cells, sizeof *u), *v = calloc(cells, sizeof *v);
  if (!u || !v)
    MPI_Abort(MPI_COMM_WORLD, 1);
  for (int i = 1; i <= rows; i++)
    u[i * SIDE] = v[i * SIDE] = 100;

#pragma prange data inout(u[0 : cells], v[0 : cells])
  {
    for (int step = 0; step < STEPS; step += 2) {
      exchange_halos(rows, u, above, below);
      relax(rows, u, v);
      exchange_halos(rows, v, above, below);
      relax(rows, v, u);
    }
  }

  double heat = 0, total = 0;
  for (int k = SIDE; k < (rows + 1) * SIDE; k++)
    heat += u[k];
  MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("mean temperature %.6f\n", total / (SIDE * SIDE));
  free(u);
  free(v);
  MPI_Finalize();
}
