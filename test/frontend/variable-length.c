// A variable-length array keeps the size that it was declared with, whatever becomes of the variables in that size.
// RUN: %{same} %cc %s
#include <stdio.h>

static void changed_size(int n, int m, double a[n][m][2]) {
  int columns = m;
  m = 1;
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < columns; j++) a[i][j][1] += sizeof a[0] + m * j;
}

static void shadowed_size(int n, int m, double (*a)[m]) {
  int columns = m;
  {
    int m = 3;
#pragma prange
    for (int i = 0; i < n; i++) {
      typedef double Row[m + i % 2];
      Row rows[2], *second = rows + 1;
      for (int j = 0; j < m; j++) (*second)[j] = i * j;
      for (int j = 0; j < columns; j++) a[i][j] += rows[1][j % m] + sizeof rows + (second - rows);
    }
  }
}

int main(void) {
  static double a[20][5][2];
  changed_size(20, 5, a);
  shadowed_size(20, 10, (double (*)[10])a);
  for (int i = 0; i < 200; i++) printf("%g\n", a[i / 10][i / 2 % 5][i % 2]);
}
