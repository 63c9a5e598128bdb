// Logistic regression by gradient descent. Usage: logistic [samples]
#include <math.h>
#include <prange.h>
#include <stdio.h>
#include <stdlib.h>

enum { FEATURES = 32, STEPS = 100 };

// One step. Labels are +1 or -1, x has a row for each sample, and `gradient` is all zeros. Returns the mean loss.
static double descend(long samples, int features, const double *x, const double *label, double *w, double *gradient) {
  double *slope = malloc(samples * sizeof *slope);
  if (!slope)
    abort();
  double loss = 0, rate = 4, score;

#pragma prange
  for (long i = 0; i < samples; i++) {
    score = 0;
    for (int j = 0; j < features; j++)
      score += x[i * features + j] * w[j];
    double odds = exp(-label[i] * score);
    slope[i] = -label[i] * odds / (1 + odds);
    loss += log(1 + odds);
  }

#pragma prange
  for (long i = 0; i < samples; i++)
    for (int j = 0; j < features; j++)
      gradient[j] += slope[i] * x[i * features + j];

#pragma prange
  for (int j = 0; j < features; j++)
    w[j] -= rate / samples * gradient[j];

  free(slope);
  return loss / samples;
}

int main(int argc, char **argv) {
  long samples = argc > 1 ? atol(argv[1]) : 200000;
  double *x = malloc(samples * FEATURES * sizeof *x), *label = malloc(samples * sizeof *label);
  if (!x || !label)
    return 1;
  for (long k = 0; k < samples * FEATURES; k++)
    x[k] = prange_uniform(1, k) - 0.5;
  for (long i = 0; i < samples; i++)
    label[i] = 2 * x[i * FEATURES] - x[i * FEATURES + 1] + prange_uniform(2, i) > 0.5 ? 1 : -1;

  double w[FEATURES] = {0}, loss = 0;
  for (int step = 0; step < STEPS; step++) {
    double gradient[FEATURES] = {0};
    loss = descend(samples, FEATURES, x, label, w, gradient);
  }
  printf("loss %.6f, first weights %.4f %.4f %.4f\n", loss, w[0], w[1], w[2]);
  free(x);
  free(label);
}
