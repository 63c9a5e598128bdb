// Each name in --disable takes its own optimisation out of the diagnostics.
// RUN: %prange --fp=fast --diagnostics=4 %s > %t.all
// DEFINE: %{without} = sh -c 'grep -q "$2" %t.all && %prange --diagnostics=4 --disable=$1 %s > %t.less && ! grep "$2" %t.less' -
// RUN: %{without} vectors 'vector lanes run'
// RUN: %{without} streaming 'bypass the caches'
// RUN: %{without} time-tiling 'tiled across the steps'
// RUN: %{without} tiling 'tiled'
// RUN: %{without} collapse 'collapsed with'
// RUN: %{without} invariants 'computed once'
// RUN: %prange --backend=cudasim %s -o %t.c && grep -q 'prange_gpu_[l]eave' %t.c
// RUN: %prange --backend=cudasim --disable=residency %s -o %t.c && not grep 'prange_gpu_[l]eave' %t.c

// The others change what is made of their own tests' programs.
// DEFINE: %{changes} = sh -c 'show() { %prange "$@" -- -I%S/../gpu/Inputs; } && show $3 %S/../$2 > %t.with && \
// DEFINE:   show $3 --disable=$1 %S/../$2 > %t.less && ! cmp -s %t.with %t.less' -
// RUN: %{changes} teams cpu/held_teams.c
// RUN: %{changes} rows cpu/even_rows.c
// RUN: %{changes} inspections plan/repeated_inspections.c
// RUN: %{changes} relay gpu/relay.c --backend=cudasim
// RUN: %{changes} overlap gpu/stages.c --backend=cudasim

void scale(long n, double *restrict y, const double *restrict x, double a, double b) {
#pragma prange
  for (long i = 0; i < n; i++)
    y[i] = x[i] * (a / b);
}

void fill(int n, int m, float a[n][m]) {
#pragma prange
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = i + j;
}

void smooth(int steps, int n, double *restrict a, double *restrict b) {
  for (int t = 0; t < steps; t++) {
#pragma prange
    for (int i = 1; i < n - 1; i++)
      b[i] = a[i - 1] + a[i + 1];
#pragma prange
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i - 1] + b[i + 1];
  }
}
