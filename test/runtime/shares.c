// Shares cover every iteration once, none is empty, and a reproducible cut ignores the thread count.
// RUN: %cc -fopenmp -I%prange_include %s -o %t -L%prange_lib -lprange && %t && env PRANGE_MIN_WORK=0 %t
#include <assert.h>
#include <prange/runtime.h>

static prange_site site = {.file = "shares.c"};

static long count_shares(long trips, int threads, int style, long chunk, long granule, long most) {
  prange_run run;
  assert(prange_begin(&run, &site, trips, 1e6, threads));
  prange_shares shares = prange_cut(&run, trips, style, chunk, granule, most);
  assert(shares.count >= 1 && shares.count <= most);
  assert(prange_share_begin(&shares, 0) == 0 && prange_share_begin(&shares, shares.count) == trips);
  for (long share = 0; share < shares.count; share++) {
    long begin = prange_share_begin(&shares, share);
    assert(begin < prange_share_begin(&shares, share + 1));
    assert(begin % (chunk ? chunk : granule) == 0);
  }
  prange_end(&run);
  return shares.count;
}

int main(void) {
  for (long trips = 1; trips < 1L << 40; trips += 1 + trips / 2)
    for (int style = PRANGE_EVEN; style <= PRANGE_REPRODUCIBLE; style++)
      for (long chunk = 0; chunk <= 7; chunk += 7)
        for (long granule = 1; granule <= 16; granule *= 16)
          for (long most = 1; most <= 1000; most *= 10) {
            long alone = count_shares(trips, 1, style, chunk, granule, most);
            long together = count_shares(trips, 6, style, chunk, granule, most);
            assert(style != PRANGE_REPRODUCIBLE || alone == together);
          }
  assert(count_shares(600, 6, PRANGE_EVEN, 0, 1, 1000) == 6);
  assert(count_shares(600, 6, PRANGE_UNEVEN, 0, 1, 1000) > 60);
  assert(count_shares(600, 6, PRANGE_UNEVEN, 50, 1, 1000) == 12);
}
