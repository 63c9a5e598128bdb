// Each distribution passes a Kolmogorov-Smirnov test against its exact distribution function, on each of its paths.
// RUN: %cc -O2 -I%prange_include %s -o %t -lm && %t | FileCheck %s --implicit-check-not=rejected
#include <math.h>
#include <prange.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 40000, SEED = 2024 };
static double samples[SAMPLES];
static int accepted;

static int compare(const void *a, const void *b) {
  return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double normal_cdf(double x) { return erfc(-x / sqrt(2)) / 2; }

// The regularised incomplete gamma and beta functions, by their power series.
static double gamma_cdf(double shape, double x) {
  double sum = 0;
  for (double k = 1, term = 1; term > 1e-12 * sum; term *= x / (shape + k++))
    sum += term;
  return sum * exp(shape * log(x) - x - lgamma(shape + 1));
}

static double beta_cdf(double a, double b, double x) {
  if (x > (a + 1) / (a + b + 2))
    return 1 - beta_cdf(b, a, 1 - x);
  double sum = 0;
  for (double k = 0, term = 1; term > 1e-12 * sum; k++) {
    sum += term;
    term *= x * (a + b + k) / (a + 1 + k);
  }
  return sum * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b));
}

static double t_cdf(double degrees, double x) {
  return 0.5 + copysign(beta_cdf(0.5, degrees / 2, x * x / (degrees + x * x)) / 2, x);
}
static double poisson_cdf(double mean, double x) { return 1 - gamma_cdf(x + 1, mean); }
static double binomial_cdf(double n, double p, double x) { return x < n ? beta_cdf(n - x, x + 1, 1 - p) : 1; }

// A true distribution exceeds this distance once in ten thousand seeds.
static void judge(const char *name, double distance) {
  if (distance * sqrt(SAMPLES) < 2.23)
    accepted++;
  else
    printf("rejected %s\n", name);
}

// `sample` is in terms of i, and `cdf` in terms of x.
#define TEST(sample, cdf)                                                                                              \
  do {                                                                                                                 \
    for (int i = 0; i < SAMPLES; i++)                                                                                  \
      samples[i] = sample;                                                                                             \
    qsort(samples, SAMPLES, sizeof *samples, compare);                                                                 \
    double distance = 0;                                                                                               \
    for (int i = 0; i < SAMPLES; i++) {                                                                                \
      double x = samples[i];                                                                                           \
      double gap = i + 1 < SAMPLES && samples[i + 1] == x ? 0 : fabs((i + 1.0) / SAMPLES - (cdf));                     \
      distance = isnan(gap) ? 1 : fmax(distance, gap);                                                                 \
    }                                                                                                                  \
    judge(#sample, distance);                                                                                          \
  } while (0)

static void test_closed_forms(void) {
  TEST(prange_bits(SEED, i) % 1000, (x + 1) / 1000);
  TEST(prange_uniform(SEED, i), x);
  TEST(prange_uniform(i, 0), x);
  TEST(prange_uniformf(SEED, i), x);
  TEST(prange_integer(SEED, i, -2, 4), (x + 3) / 7);
  TEST(prange_integer(SEED, i, -6e18, 6e18), x / 12e18 + 0.5);
  TEST(prange_bernoulli(SEED, i, 0.3), x ? 1 : 0.7);
  TEST(prange_normal(SEED, i), normal_cdf(x));
  TEST(prange_normalf(SEED, i), normal_cdf(x));
  TEST(prange_lognormal(SEED, i, 1, 2), normal_cdf((log(x) - 1) / 2));
  TEST(prange_exponential(SEED, i), 1 - exp(-x));
  TEST(prange_cauchy(SEED, i), 0.5 + atan(x) / M_PI);
  TEST(prange_laplace(SEED, i), x < 0 ? exp(x) / 2 : 1 - exp(-x) / 2);
  TEST(prange_logistic(SEED, i), 1 / (1 + exp(-x)));
  TEST(prange_gumbel(SEED, i), exp(-exp(-x)));
  TEST(prange_rayleigh(SEED, i), 1 - exp(-x * x / 2));
  TEST(prange_weibull(SEED, i, 1.7), 1 - exp(-pow(x, 1.7)));
  TEST(prange_pareto(SEED, i, 3), 1 - pow(x, -3));
  TEST(prange_triangular(SEED, i, 0.2), x < 0.2 ? x * x / 0.2 : 1 - (1 - x) * (1 - x) / 0.8);
}

static void test_gamma_family(void) {
  TEST(prange_gamma(SEED, i, 0.05), gamma_cdf(0.05, x));
  TEST(prange_gamma(SEED, i, 1), gamma_cdf(1, x));
  TEST(prange_gamma(SEED, i, 80.5), gamma_cdf(80.5, x));
  TEST(prange_chi_square(SEED, i, 3), gamma_cdf(1.5, x / 2));
  TEST(prange_beta(SEED, i, 0.3, 0.6), beta_cdf(0.3, 0.6, x));
  TEST(prange_beta(SEED, i, 5, 2), beta_cdf(5, 2, x));
  TEST(prange_student_t(SEED, i, 4), t_cdf(4, x));
  TEST(prange_fisher_f(SEED, i, 3, 9), beta_cdf(1.5, 4.5, 3 * x / (3 * x + 9)));
}

static void test_counts(void) {
  TEST(prange_geometric(SEED, i, 0.15), 1 - pow(0.85, x));
  TEST(prange_poisson(SEED, i, 3.5), poisson_cdf(3.5, x));
  TEST(prange_poisson(SEED, i, 10), poisson_cdf(10, x));
  TEST(prange_poisson(SEED, i, 5000), poisson_cdf(5000, x));
  TEST(prange_binomial(SEED, i, 12, 0.3), binomial_cdf(12, 0.3, x));
  TEST(prange_binomial(SEED, i, 20, 0.5), binomial_cdf(20, 0.5, x));
  TEST(prange_binomial(SEED, i, 3000, 0.9), binomial_cdf(3000, 0.9, x));
  TEST(prange_negative_binomial(SEED, i, 4.5, 0.3), beta_cdf(4.5, x + 1, 0.3));
}

// Neighbouring indices, neighbouring seeds and different distributions do not move together.
static void test_independence(void) {
  TEST(prange_normal(SEED, i) + prange_normal(SEED, i + SAMPLES), normal_cdf(x / sqrt(2)));
  TEST(prange_normal(SEED, 2 * i) + prange_normal(SEED, 2 * i + 1), normal_cdf(x / sqrt(2)));
  TEST(prange_normal(SEED, i) + prange_normal(SEED + 1, i), normal_cdf(x / sqrt(2)));
  TEST(prange_exponential(SEED, i) - log(1 - prange_uniform(SEED, i)), gamma_cdf(2, x));
}

int main(void) {
  test_closed_forms();
  test_gamma_family();
  test_counts();
  test_independence();
  // CHECK: 39 accepted
  printf("%d accepted\n", accepted);

  // The test notices a distribution that is slightly off.
  // CHECK-NEXT: rejected prange_poisson(SEED, i, 10.2)
  TEST(prange_poisson(SEED, i, 10.2), poisson_cdf(10, x));

  // CHECK-NEXT: certain 0 0 9 1
  printf("certain %ld %ld %ld %ld\n", prange_poisson(1, 1, 0), prange_binomial(1, 1, 9, 0), prange_binomial(1, 1, 9, 1),
         prange_geometric(1, 1, 1));
  // CHECK-NEXT: invalid 1 -1 -1 -1 -1
  printf("invalid %d %ld %ld %ld %ld\n", isnan(prange_gamma(1, 1, -2)) != 0, prange_poisson(1, 1, NAN),
         prange_binomial(1, 1, 9, 1.5), prange_geometric(1, 1, 0), prange_negative_binomial(1, 1, 2, 0));
}
