// Any goto or switch that stays within an iteration is structured, also one that enters another statement.
// RUN: %{same} %cc %s
#include "Inputs/each.h"

static int forward_and_back(int n) {
  int steps = 0;
again:
  if (n < 2) goto done;
  int half = n / 2;
  n = n % 2 ? 3 * n + 1 : half;
  steps++;
  goto again;
done:
  half = 1000;
  return steps + half;
}

static int test_at_bottom(int n) {
  int sum = 0;
  goto test;
top:
  sum += n--;
test:
  if (n > 0) goto top;
  return sum;
}

static int into_statements(int n) {
  int sum = 0;
  if (n & 1) {
    sum += 4;
    goto shared;
  } else {
    sum += 7;
  shared:
    sum *= 3;
  }
  if (n & 2) goto middle;
  while (sum < n) {
    sum += 5;
  middle:
    sum += 2;
  }
  return sum;
}

static int duff(int n) {
  int sum = 0, rounds = (n + 2) / 3;
  switch (n % 3) {
  case 0: do { sum += 1;
  case 2:      sum += 10;
  case 1:      sum += 100;
          } while (--rounds > 0);
  }
  return sum;
}

static int choices(int n) {
  int result = 0;
  for (int k = 0; k < 3; k++) {
    switch ((n + k) % 9) {
    default: result += 9; break;
    case 1: continue;
    case 2: case 3: { if (n & 1) break; result++; break; }
    case 4 ... 6: return -result;
    }
    switch (n % 4) {
    case 0: result += 3; // falls through
    default: result *= 2; // falls through
    case 2: result++;
    }
  }
  return result;
}

static double at(int i) {
  return forward_and_back(i) + 1e3 * test_at_bottom(i) + into_statements(i) / 1e3 + duff(i + 1) + 1e7 * choices(i);
}
