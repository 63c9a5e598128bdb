// The distances between all pairs of points, in a packed triangle. Later rows are longer, and prange shares the work
// out with no schedule clause. Usage: triangular [points]
#include <math.h>
#include <prange.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Point {
  double x, y;
} Point;

// Returns the greatest distance.
static double all_distances(long n, const Point *points, float *distance) {
  double greatest = 0;
#pragma prange
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < i; j++) {
      double dx = points[i].x - points[j].x, dy = points[i].y - points[j].y;
      double length = sqrt(dx * dx + dy * dy);
      distance[i * (i - 1) / 2 + j] = (float)length;
      greatest = fmax(greatest, length);
    }
  }
  return greatest;
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 15000, pairs = n * (n - 1) / 2;
  Point *points = malloc(n * sizeof *points);
  float *distance = malloc(pairs * sizeof *distance);
  if (n < 2 || !points || !distance)
    return 1;
  for (long i = 0; i < n; i++)
    points[i] = (Point){prange_uniform(1, i), prange_uniform(2, i)};

  double greatest = all_distances(n, points, distance);
  printf("%ld pairs, at most %.6f apart; the last pair %.4f\n", pairs, greatest, distance[pairs - 1]);
  free(points);
  free(distance);
}
