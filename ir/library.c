#include "ir/library.h"

#include <string.h>

// Each also exists with the suffixes f and l.
static const char real_and_complex_math[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor "
    "fma fmax fmin fmod hypot ilogb ldexp llrint llround log log10 log1p log2 logb lrint lround nearbyint nextafter "
    "nexttoward pow remainder rint round scalbln scalbn sin sinh sqrt tan tanh tgamma trunc j0 j1 jn y0 y1 yn "
    "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh "
    "csqrt ctan ctanh __builtin_powi __builtin_signbit";

static const struct {
  LibraryRole role;
  const char *names;
} roles[] = {
    {LIBRARY_MATH, "abs labs llabs ffs ffsl ffsll __builtin_isnan __builtin_isinf __builtin_isinf_sign "
                   "__builtin_isfinite __builtin_isnormal __builtin_fpclassify __builtin_isgreater "
                   "__builtin_isgreaterequal __builtin_isless __builtin_islessequal __builtin_islessgreater "
                   "__builtin_isunordered __builtin_popcount __builtin_popcountl __builtin_popcountll __builtin_clz "
                   "__builtin_clzl __builtin_clzll __builtin_ctz __builtin_ctzl __builtin_ctzll __builtin_parity "
                   "__builtin_parityl __builtin_parityll __builtin_ffs __builtin_ffsl __builtin_ffsll "
                   "__builtin_bswap16 __builtin_bswap32 __builtin_bswap64 isnan isinf finite signbit"},
    {LIBRARY_MATH_OUTPUTS, "frexp frexpf frexpl modf modff modfl remquo remquof remquol sincos sincosf sincosl "
                           "lgamma_r lgammaf_r lgammal_r __builtin_add_overflow __builtin_sub_overflow "
                           "__builtin_mul_overflow"},
    {LIBRARY_READ_BYTES, "memcmp bcmp memchr"},
    {LIBRARY_READ_STRINGS, "strlen strnlen strcmp strncmp strchr strrchr strstr strspn strcspn strpbrk strcasecmp "
                           "strncasecmp"},
    {LIBRARY_COPY, "memcpy memmove"},
    {LIBRARY_FILL, "memset"},
    {LIBRARY_ALLOCATE, "malloc calloc aligned_alloc"},
    {LIBRARY_REALLOCATE, "realloc"},
    {LIBRARY_FREE, "free"},
    {LIBRARY_ABORT, "abort __assert_fail __builtin_trap __builtin_unreachable"},
    {LIBRARY_OUTPUT, "printf fprintf dprintf vprintf vfprintf puts fputs putchar putc fputc fwrite fflush perror write "
                     "__printf_chk __fprintf_chk"},
    {LIBRARY_HIDDEN_STATE, "rand random drand48 lrand48 mrand48 srand lgamma lgammaf lgammal gamma strtok"},
};

static bool has_word(const char *words, const char *word, size_t length) {
  for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
    if (strcspn(at, " ") == length && strncmp(at, word, length) == 0)
      return true;
  return false;
}

static bool has_word_in_any_precision(const char *words, const char *name) {
  size_t length = strlen(name);
  return has_word(words, name, length) ||
         (length > 1 && strchr("fl", name[length - 1]) && has_word(words, name, length - 1));
}

bool library_is_absolute(const Function *function) {
  return function->is_library && has_word("abs labs llabs", function->name, strlen(function->name));
}

LibraryRole library_role(const Function *function) {
  if (!function)
    return LIBRARY_UNKNOWN;
  if (string_starts_with(function->name, "prange_") && !function->body)
    return LIBRARY_RUNTIME;
  if (!function->is_library)
    return LIBRARY_UNKNOWN;
  for (int i = 0; i < COUNT_OF(roles); i++)
    if (has_word(roles[i].names, function->name, strlen(function->name)))
      return roles[i].role;
  return has_word_in_any_precision(real_and_complex_math, function->name) ? LIBRARY_MATH : LIBRARY_UNKNOWN;
}

bool library_is_expression(const Function *function) { return library_role(function) == LIBRARY_MATH; }

const char *library_builtin_name(const Function *function) {
  static const char not_built_in[] =
      "j0 j1 jn y0 y1 yn finite sincos lgamma_r lgammaf_r lgammal_r aligned_alloc strnlen "
      "strcasecmp strncasecmp __assert_fail";
  LibraryRole role = library_role(function);
  if (role == LIBRARY_RUNTIME || string_starts_with(function->name, "__builtin_"))
    return function->name;
  bool is_known = role != LIBRARY_UNKNOWN && role != LIBRARY_OUTPUT && role != LIBRARY_HIDDEN_STATE;
  return is_known && !has_word_in_any_precision(not_built_in, function->name) ? format("__builtin_%s", function->name)
                                                                              : NULL;
}

static Function *library_function(const char *name, const Type *result, Exprs arguments) {
  Types parameters = {0};
  FOR_EACH(argument, arguments)
    PUSH(parameters, argument->type);
  return MAKE(Function, .name = name, .link_name = name, .type = type_function(result, parameters, false),
              .is_library = true);
}

const Expr *library_call(const char *name, const Type *result, Exprs arguments) {
  return expr_call(library_function(name, result, arguments), arguments);
}

Stmt *library_statement(const char *name, Exprs arguments) {
  return stmt_call(NULL, library_function(name, type_void(), arguments), arguments);
}
