/* prange/random.h: random numbers that are functions of a seed and an index; include <prange.h> to get them.
 * Each distribution draws from a stream of its own, so two of them are independent even at one seed and index. */
#ifndef PRANGE_RANDOM_H
#define PRANGE_RANDOM_H

#include "philox.h"

/* New streams go at the end. */
enum {
  PRANGE_STREAM_BITS,
  PRANGE_STREAM_UNIFORM,
  PRANGE_STREAM_INTEGER,
  PRANGE_STREAM_BERNOULLI,
  PRANGE_STREAM_NORMAL,
  PRANGE_STREAM_LOGNORMAL,
  PRANGE_STREAM_EXPONENTIAL,
  PRANGE_STREAM_CAUCHY,
  PRANGE_STREAM_LAPLACE,
  PRANGE_STREAM_LOGISTIC,
  PRANGE_STREAM_GUMBEL,
  PRANGE_STREAM_RAYLEIGH,
  PRANGE_STREAM_WEIBULL,
  PRANGE_STREAM_PARETO,
  PRANGE_STREAM_TRIANGULAR,
  PRANGE_STREAM_GAMMA,
  PRANGE_STREAM_CHI_SQUARE,
  PRANGE_STREAM_BETA,
  PRANGE_STREAM_BETA_SECOND,
  PRANGE_STREAM_STUDENT_T,
  PRANGE_STREAM_STUDENT_T_SECOND,
  PRANGE_STREAM_FISHER_F,
  PRANGE_STREAM_FISHER_F_SECOND,
  PRANGE_STREAM_GEOMETRIC,
  PRANGE_STREAM_POISSON,
  PRANGE_STREAM_BINOMIAL,
  PRANGE_STREAM_NEGATIVE_BINOMIAL,
  PRANGE_STREAM_NEGATIVE_BINOMIAL_SECOND
};

#define PRANGE_PI 3.14159265358979323846
#define PRANGE_LARGEST_COUNT 4e18

/* ---- The same bits everywhere */

PRANGE_INLINE prange_u64 prange_bits(prange_u64 seed, prange_u64 index) {
  return prange_philox(seed, index, 0, PRANGE_STREAM_BITS, 0);
}

/* In [0, 1). */
PRANGE_INLINE double prange_uniform(prange_u64 seed, prange_u64 index) {
  return prange_fraction(prange_philox(seed, index, 0, PRANGE_STREAM_UNIFORM, 0));
}

PRANGE_INLINE float prange_uniformf(prange_u64 seed, prange_u64 index) {
  return (float)(int)(prange_philox(seed, index, 0, PRANGE_STREAM_UNIFORM, 0) >> 40) * (1 / 16777216.0F);
}

/* From `low` to `high`, both included. Scaling a whole block leaves a bias below 2^-64, with no need to reject any. */
PRANGE_INLINE prange_i64 prange_integer(prange_u64 seed, prange_u64 index, prange_i64 low, prange_i64 high) {
  prange_u64 choices = (prange_u64)high - (prange_u64)low + 1;
  prange_u64 coarse = prange_philox(seed, index, 0, PRANGE_STREAM_INTEGER, 0);
  prange_u64 fine = prange_multiply_high(prange_philox(seed, index, 0, PRANGE_STREAM_INTEGER, 1), choices);
  prange_u64 offset = prange_multiply_high(coarse, choices) + (coarse * choices + fine < fine);
  return (prange_i64)((prange_u64)low + (choices ? offset : coarse));
}

PRANGE_INLINE int prange_bernoulli(prange_u64 seed, prange_u64 index, double chance) {
  return prange_draw(seed, index, 0, PRANGE_STREAM_BERNOULLI, 0) < chance;
}

/* ---- Continuous distributions in closed form */

/* Box and Muller's method. */
PRANGE_INLINE double prange_draw_normal(prange_u64 seed, prange_u64 index, prange_u32 draw, prange_u32 stream) {
  double radius = __builtin_sqrt(-2 * __builtin_log(prange_draw(seed, index, draw, stream, 0)));
  return radius * __builtin_cos(PRANGE_PI * prange_draw(seed, index, draw, stream, 1));
}

PRANGE_INLINE double prange_draw_exponential(prange_u64 seed, prange_u64 index, prange_u32 stream) {
  return -__builtin_log(prange_draw(seed, index, 0, stream, 0));
}

PRANGE_INLINE double prange_normal(prange_u64 seed, prange_u64 index) {
  return prange_draw_normal(seed, index, 0, PRANGE_STREAM_NORMAL);
}

PRANGE_INLINE float prange_normalf(prange_u64 seed, prange_u64 index) {
  prange_u64 bits = prange_philox(seed, index, 0, PRANGE_STREAM_NORMAL, 0);
  float fraction = ((float)(int)(bits >> 33) + 0.5F) * (1 / 2147483648.0F);
  float angle = (float)(int)(bits & 0xFFFFFF) * (float)(PRANGE_PI / 16777215);
  return __builtin_sqrtf(-2 * __builtin_logf(fraction)) * __builtin_cosf(angle);
}

PRANGE_INLINE double prange_lognormal(prange_u64 seed, prange_u64 index, double mu, double sigma) {
  return __builtin_exp(mu + sigma * prange_draw_normal(seed, index, 0, PRANGE_STREAM_LOGNORMAL));
}

PRANGE_INLINE double prange_exponential(prange_u64 seed, prange_u64 index) {
  return prange_draw_exponential(seed, index, PRANGE_STREAM_EXPONENTIAL);
}

PRANGE_INLINE double prange_cauchy(prange_u64 seed, prange_u64 index) {
  return __builtin_tan(PRANGE_PI * (prange_draw(seed, index, 0, PRANGE_STREAM_CAUCHY, 0) - 0.5));
}

PRANGE_INLINE double prange_laplace(prange_u64 seed, prange_u64 index) {
  double size = prange_draw_exponential(seed, index, PRANGE_STREAM_LAPLACE);
  return prange_draw(seed, index, 0, PRANGE_STREAM_LAPLACE, 1) < 0.5 ? -size : size;
}

PRANGE_INLINE double prange_logistic(prange_u64 seed, prange_u64 index) {
  double fraction = prange_draw(seed, index, 0, PRANGE_STREAM_LOGISTIC, 0);
  return __builtin_log(fraction / (1 - fraction));
}

PRANGE_INLINE double prange_gumbel(prange_u64 seed, prange_u64 index) {
  return -__builtin_log(prange_draw_exponential(seed, index, PRANGE_STREAM_GUMBEL));
}

PRANGE_INLINE double prange_rayleigh(prange_u64 seed, prange_u64 index) {
  return __builtin_sqrt(2 * prange_draw_exponential(seed, index, PRANGE_STREAM_RAYLEIGH));
}

PRANGE_INLINE double prange_weibull(prange_u64 seed, prange_u64 index, double shape) {
  return __builtin_pow(prange_draw_exponential(seed, index, PRANGE_STREAM_WEIBULL), 1 / shape);
}

/* From 1 up. */
PRANGE_INLINE double prange_pareto(prange_u64 seed, prange_u64 index, double shape) {
  return __builtin_exp(prange_draw_exponential(seed, index, PRANGE_STREAM_PARETO) / shape);
}

/* Between 0 and 1. */
PRANGE_INLINE double prange_triangular(prange_u64 seed, prange_u64 index, double mode) {
  double fraction = prange_draw(seed, index, 0, PRANGE_STREAM_TRIANGULAR, 0);
  double distance = __builtin_sqrt(fraction < mode ? fraction * mode : (1 - fraction) * (1 - mode));
  return fraction < mode ? distance : 1 - distance;
}

/* ---- The gamma family. A shape or degree that is not positive and finite gives NaN. */

/* The logarithm of a variate, since those of small shapes underflow. Marsaglia and Tsang's method needs a shape of at
 * least 1; a smaller one is raised by 1, and the result scaled down by a power of a uniform variate. */
PRANGE_INLINE double prange_draw_log_gamma(prange_u64 seed, prange_u64 index, prange_u32 stream, double shape) {
  double center = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  prange_u32 draw;
  if (!(shape > 0 && shape < 1e300))
    return __builtin_nan("");
  for (draw = 1;; draw += 2) {
    double normal = prange_draw_normal(seed, index, draw, stream);
    double step = normal / __builtin_sqrt(9 * center);
    if (step > -1) {
      double log_cube = 3 * __builtin_log1p(step);
      double log_chance = 0.5 * normal * normal + center * (log_cube - step * (3 + step * (3 + step)));
      if (__builtin_log(prange_draw(seed, index, draw + 1, stream, 0)) < log_chance)
        return __builtin_log(center) + log_cube -
               (shape < 1 ? prange_draw_exponential(seed, index, stream) / shape : 0);
    }
  }
}

PRANGE_INLINE double prange_gamma(prange_u64 seed, prange_u64 index, double shape) {
  return __builtin_exp(prange_draw_log_gamma(seed, index, PRANGE_STREAM_GAMMA, shape));
}

PRANGE_INLINE double prange_chi_square(prange_u64 seed, prange_u64 index, double degrees) {
  return 2 * __builtin_exp(prange_draw_log_gamma(seed, index, PRANGE_STREAM_CHI_SQUARE, degrees / 2));
}

PRANGE_INLINE double prange_beta(prange_u64 seed, prange_u64 index, double alpha, double beta) {
  double first = prange_draw_log_gamma(seed, index, PRANGE_STREAM_BETA, alpha);
  double second = prange_draw_log_gamma(seed, index, PRANGE_STREAM_BETA_SECOND, beta);
  return 1 / (1 + __builtin_exp(second - first));
}

PRANGE_INLINE double prange_student_t(prange_u64 seed, prange_u64 index, double degrees) {
  double log_gamma = prange_draw_log_gamma(seed, index, PRANGE_STREAM_STUDENT_T_SECOND, degrees / 2);
  double normal = prange_draw_normal(seed, index, 0, PRANGE_STREAM_STUDENT_T);
  return normal * __builtin_sqrt(degrees / 2) * __builtin_exp(-log_gamma / 2);
}

PRANGE_INLINE double prange_fisher_f(prange_u64 seed, prange_u64 index, double degrees_above, double degrees_below) {
  double above = prange_draw_log_gamma(seed, index, PRANGE_STREAM_FISHER_F, degrees_above / 2);
  double below = prange_draw_log_gamma(seed, index, PRANGE_STREAM_FISHER_F_SECOND, degrees_below / 2);
  return degrees_below / degrees_above * __builtin_exp(above - below);
}

/* ---- Counts. A parameter out of range gives -1. */

/* Of a whole number, by Stirling's series; lgamma would write a global. */
PRANGE_INLINE double prange_log_factorial(double number) {
  double next = number + 1;
  double extra_factors = 1;
  double inverse_square;
  while (next < 16) {
    extra_factors *= next;
    next += 1;
  }
  inverse_square = 1 / (next * next);
  return (next - 0.5) * __builtin_log(next) - next + 0.91893853320467274 - __builtin_log(extra_factors) +
         (1.0 / 12 - inverse_square * (1.0 / 360 - inverse_square * (1.0 / 1260 - inverse_square / 1680))) / next;
}

/* The number of trials up to and including the first success. */
PRANGE_INLINE prange_i64 prange_geometric(prange_u64 seed, prange_u64 index, double chance) {
  double failures = prange_draw_exponential(seed, index, PRANGE_STREAM_GEOMETRIC) / -__builtin_log1p(-chance);
  if (!(chance > 0 && chance <= 1))
    return -1;
  return (prange_i64)(failures < PRANGE_LARGEST_COUNT ? failures : PRANGE_LARGEST_COUNT) + 1;
}

/* For small means: the count at which the running total of chances passes `fraction`. The first is `chance`, and that
 * of k is `ratio + ratio_times_k / k` times the one before. */
PRANGE_INLINE prange_i64 prange_invert_counts(double fraction, double chance, double ratio, double ratio_times_k) {
  prange_i64 outcome = 0;
  while (fraction > chance && chance > 1e-20) {
    fraction -= chance;
    outcome++;
    chance *= ratio + ratio_times_k / (double)outcome;
  }
  return outcome;
}

/* For means from 10: Hoermann's transformed rejection, PTRS. */
PRANGE_INLINE prange_i64 prange_reject_poisson(prange_u64 seed, prange_u64 index, prange_u32 stream, double mean) {
  double slope = 0.931 + 2.53 * __builtin_sqrt(mean);
  double tail = -0.059 + 0.02483 * slope;
  prange_u32 draw;
  for (draw = 0;; draw++) {
    double across = prange_draw(seed, index, draw, stream, 0) - 0.5;
    double height = prange_draw(seed, index, draw, stream, 1);
    double edge = 0.5 - __builtin_fabs(across);
    double outcome = __builtin_floor((2 * tail / edge + slope) * across + mean + 0.43);
    double hat = (1.1239 + 1.1328 / (slope - 3.4)) / (tail / (edge * edge) + slope);
    if (edge >= 0.07 && height <= 0.9277 - 3.6224 / (slope - 2))
      return (prange_i64)outcome;
    if (outcome >= 0 &&
        __builtin_log(height * hat) <= outcome * __builtin_log(mean) - mean - prange_log_factorial(outcome))
      return (prange_i64)outcome;
  }
}

PRANGE_INLINE prange_i64 prange_draw_poisson(prange_u64 seed, prange_u64 index, prange_u32 stream, double mean) {
  if (!(mean >= 0 && mean <= PRANGE_LARGEST_COUNT))
    return -1;
  if (mean < 10)
    return prange_invert_counts(prange_draw(seed, index, 0, stream, 0), __builtin_exp(-mean), 0, mean);
  return prange_reject_poisson(seed, index, stream, mean);
}

PRANGE_INLINE prange_i64 prange_poisson(prange_u64 seed, prange_u64 index, double mean) {
  return prange_draw_poisson(seed, index, PRANGE_STREAM_POISSON, mean);
}

/* For means from 10 and chances up to one half: Hoermann's transformed rejection, BTRS. */
PRANGE_INLINE prange_i64 prange_reject_binomial(prange_u64 seed, prange_u64 index, double trials, double chance) {
  double deviation = __builtin_sqrt(trials * chance * (1 - chance));
  double slope = 1.15 + 2.53 * deviation;
  double tail = -0.0873 + 0.0248 * slope + 0.01 * chance;
  double mode = __builtin_floor((trials + 1) * chance);
  prange_u32 draw;
  for (draw = 0;; draw++) {
    double across = prange_draw(seed, index, draw, PRANGE_STREAM_BINOMIAL, 0) - 0.5;
    double height = prange_draw(seed, index, draw, PRANGE_STREAM_BINOMIAL, 1);
    double edge = 0.5 - __builtin_fabs(across);
    double outcome = __builtin_floor((2 * tail / edge + slope) * across + trials * chance + 0.5);
    double hat = (2.83 + 5.1 / slope) * deviation / (tail / (edge * edge) + slope);
    if (outcome < 0 || outcome > trials)
      continue;
    if (edge >= 0.07 && height <= 0.92 - 4.2 / slope)
      return (prange_i64)outcome;
    if (__builtin_log(height * hat) <= prange_log_factorial(mode) + prange_log_factorial(trials - mode) -
                                           prange_log_factorial(outcome) - prange_log_factorial(trials - outcome) +
                                           (outcome - mode) * __builtin_log(chance / (1 - chance)))
      return (prange_i64)outcome;
  }
}

PRANGE_INLINE prange_i64 prange_binomial(prange_u64 seed, prange_u64 index, prange_i64 trials, double chance) {
  double rarer = chance > 0.5 ? 1 - chance : chance;
  double odds = rarer / (1 - rarer);
  prange_i64 outcome;
  if (!(trials >= 0 && rarer >= 0))
    return -1;
  if ((double)trials * rarer < 10)
    outcome = prange_invert_counts(prange_draw(seed, index, 0, PRANGE_STREAM_BINOMIAL, 0),
                                   __builtin_exp((double)trials * __builtin_log1p(-rarer)), -odds,
                                   ((double)trials + 1) * odds);
  else
    outcome = prange_reject_binomial(seed, index, (double)trials, rarer);
  outcome = outcome < trials ? outcome : trials;
  return chance > 0.5 ? trials - outcome : outcome;
}

/* The number of failures before so many successes. */
PRANGE_INLINE prange_i64 prange_negative_binomial(prange_u64 seed, prange_u64 index, double successes, double chance) {
  double rate = __builtin_exp(prange_draw_log_gamma(seed, index, PRANGE_STREAM_NEGATIVE_BINOMIAL, successes));
  return prange_draw_poisson(seed, index, PRANGE_STREAM_NEGATIVE_BINOMIAL_SECOND, rate * (1 - chance) / chance);
}

#endif
