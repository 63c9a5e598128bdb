// prange/cuda/complex.h: C99's complex numbers, with their layout and, in products and quotients, their infinities.
#pragma once
#include "platform.h"

namespace prange {

template <class T> struct Complex {
  T real, imaginary;
  PRANGE_DEVICE explicit operator bool() const { return real != 0 || imaginary != 0; }
};

template <class To, class T> PRANGE_DEVICE Complex<To> convert(Complex<T> z) { return {(To)z.real, (To)z.imaginary}; }

template <class T> PRANGE_DEVICE bool is_nan(T x) { return x != x; }
template <class T> PRANGE_DEVICE bool is_infinite(T x) { return ::fabs(x) == (T)INFINITY; }
template <class T> PRANGE_DEVICE bool is_finite(T x) { return ::fabs(x) < (T)INFINITY; }
template <class T> PRANGE_DEVICE bool is_infinite(Complex<T> z) {
  return is_infinite(z.real) || is_infinite(z.imaginary);
}
template <class T> PRANGE_DEVICE bool is_finite(Complex<T> z) { return is_finite(z.real) && is_finite(z.imaginary); }

template <class T> PRANGE_DEVICE bool operator==(Complex<T> a, Complex<T> b) {
  return a.real == b.real && a.imaginary == b.imaginary;
}
template <class T> PRANGE_DEVICE bool operator==(Complex<T> a, T b) { return a.real == b && a.imaginary == 0; }
template <class T> PRANGE_DEVICE bool operator==(T a, Complex<T> b) { return b == a; }
template <class T, class U> PRANGE_DEVICE bool operator!=(Complex<T> a, U b) { return !(a == b); }
template <class T> PRANGE_DEVICE bool operator!=(T a, Complex<T> b) { return !(b == a); }

template <class T> PRANGE_DEVICE Complex<T> operator-(Complex<T> z) { return {-z.real, -z.imaginary}; }
template <class T> PRANGE_DEVICE Complex<T> operator~(Complex<T> z) { return {z.real, -z.imaginary}; }

template <class T> PRANGE_DEVICE Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}
template <class T> PRANGE_DEVICE Complex<T> operator+(Complex<T> a, T b) { return {a.real + b, a.imaginary}; }
template <class T> PRANGE_DEVICE Complex<T> operator+(T a, Complex<T> b) { return b + a; }
template <class T> PRANGE_DEVICE Complex<T> operator-(Complex<T> a, Complex<T> b) { return a + -b; }
template <class T> PRANGE_DEVICE Complex<T> operator-(Complex<T> a, T b) { return a + -b; }
template <class T> PRANGE_DEVICE Complex<T> operator-(T a, Complex<T> b) { return a + -b; }
template <class T> PRANGE_DEVICE Complex<T> operator*(Complex<T> a, T b) { return {a.real * b, a.imaginary * b}; }
template <class T> PRANGE_DEVICE Complex<T> operator*(T a, Complex<T> b) { return b * a; }
template <class T> PRANGE_DEVICE Complex<T> operator/(Complex<T> a, T b) { return {a.real / b, a.imaginary / b}; }

template <class T> PRANGE_DEVICE Complex<T> plain_product(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

// An infinity as a small number in its direction; anything else without its NaNs.
template <class T> PRANGE_DEVICE Complex<T> direction(Complex<T> z) {
  if (is_infinite(z))
    return {::copysign((T)is_infinite(z.real), z.real), ::copysign((T)is_infinite(z.imaginary), z.imaginary)};
  return {is_nan(z.real) ? 0 : z.real, is_nan(z.imaginary) ? 0 : z.imaginary};
}

template <class T> PRANGE_DEVICE Complex<T> operator*(Complex<T> a, Complex<T> b) {
  Complex<T> z = plain_product(a, b);
  if (is_nan(z.real) && is_nan(z.imaginary) && (is_infinite(a) || is_infinite(b)))
    return plain_product(direction(a), direction(b)) * (T)INFINITY;
  return z;
}

// Smith's method, which overflows only where the quotient nearly does.
template <class T> __device__ inline Complex<T> operator/(Complex<T> a, Complex<T> b) {
  if (!b)
    return a * ::copysign((T)INFINITY, b.real);
  if (is_infinite(b) && is_finite(a))
    return plain_product(a, ~direction(b)) * (T)0;
  bool is_steep = ::fabs(b.real) < ::fabs(b.imaginary);
  T ratio = is_steep ? b.real / b.imaginary : b.imaginary / b.real;
  T scale = is_steep ? b.real * ratio + b.imaginary : b.imaginary * ratio + b.real;
  return a * (is_steep ? Complex<T>{ratio, -1} : Complex<T>{1, -ratio}) / scale;
}
template <class T> PRANGE_DEVICE Complex<T> operator/(T a, Complex<T> b) { return Complex<T>{a, 0} / b; }

// ---- <complex.h>. Each serves both precisions.

template <class T> PRANGE_DEVICE T creal(Complex<T> z) { return z.real; }
template <class T> PRANGE_DEVICE T cimag(Complex<T> z) { return z.imaginary; }
template <class T> PRANGE_DEVICE T cabs(Complex<T> z) { return ::hypot(z.real, z.imaginary); }
template <class T> PRANGE_DEVICE T carg(Complex<T> z) { return ::atan2(z.imaginary, z.real); }
template <class T> PRANGE_DEVICE Complex<T> conj(Complex<T> z) { return ~z; }
template <class T> PRANGE_DEVICE Complex<T> times_i(Complex<T> z) { return {-z.imaginary, z.real}; }

template <class T> PRANGE_DEVICE Complex<T> cproj(Complex<T> z) {
  return is_infinite(z) ? Complex<T>{(T)INFINITY, ::copysign((T)0, z.imaginary)} : z;
}

template <class T> __device__ inline Complex<T> cexp(Complex<T> z) {
  T size = ::exp(z.real);
  if (z.imaginary == 0)
    return {size, z.imaginary};
  return {size * ::cos(z.imaginary), size * ::sin(z.imaginary)};
}

// Near the unit circle, the logarithm of the rounded modulus would lose most of its digits.
template <class T> __device__ inline Complex<T> clog(Complex<T> z) {
  T size = cabs(z), large = ::fmax(::fabs(z.real), ::fabs(z.imaginary)),
    small = ::fmin(::fabs(z.real), ::fabs(z.imaginary));
  bool is_near_one = size > (T)0.7 && size < (T)1.4;
  return {is_near_one ? ::log1p(::fma(small, small, (large - 1) * (large + 1))) / 2 : ::log(size), carg(z)};
}

template <class T> __device__ inline Complex<T> csqrt(Complex<T> z) {
  if (is_infinite(z.imaginary))
    return {(T)INFINITY, z.imaginary};
  if (!z)
    return {0, z.imaginary};
  T large = ::sqrt(::fabs(z.real) / 2 + cabs(z) / 2), small = ::fabs(z.imaginary) / (2 * large);
  return {z.real < 0 ? small : large, ::copysign(z.real < 0 ? large : small, z.imaginary)};
}

template <class T> __device__ inline Complex<T> cpow(Complex<T> base, Complex<T> power) {
  if (!base && power.real > 0)
    return {0, 0};
  return cexp(power * clog(base));
}

template <class T> __device__ inline Complex<T> csinh(Complex<T> z) {
  return {::sinh(z.real) * ::cos(z.imaginary), z.imaginary == 0 ? z.imaginary : ::cosh(z.real) * ::sin(z.imaginary)};
}

template <class T> __device__ inline Complex<T> ccosh(Complex<T> z) {
  return {::cosh(z.real) * ::cos(z.imaginary), z.imaginary == 0 ? z.imaginary : ::sinh(z.real) * ::sin(z.imaginary)};
}

template <class T> __device__ inline Complex<T> ctanh(Complex<T> z) {
  T sine = ::sin(z.imaginary), cosine = ::cos(z.imaginary);
  if (::fabs(z.real) > 22) // the real part has rounded to 1
    return {::copysign((T)1, z.real), 4 * sine * cosine * ::exp(-2 * ::fabs(z.real))};
  T stretch = ::sinh(z.real);
  return Complex<T>{stretch * ::cosh(z.real), sine * cosine} / (stretch * stretch + cosine * cosine);
}

template <class T> PRANGE_DEVICE Complex<T> csin(Complex<T> z) { return -times_i(csinh(times_i(z))); }
template <class T> PRANGE_DEVICE Complex<T> ccos(Complex<T> z) { return ccosh(times_i(z)); }
template <class T> PRANGE_DEVICE Complex<T> ctan(Complex<T> z) { return -times_i(ctanh(times_i(z))); }

} // namespace prange
