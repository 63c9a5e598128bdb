// A changed header is expanded in place. Its neighbours are still found, `#pragma once` holds, and positions are kept.
// RUN: %{same} %cc -Wall -Werror %s
// RUN: cd %S && %{same} %cc -Wall -Werror headers.c
// RUN: cd %S && %{same} %clang -Wall -Werror headers.c
// RUN: %{same} %cc -Wall -Werror -DHEADER='<all.h>' -I %S/Inputs/library %s
#include <stdio.h>
#ifdef HEADER
#include HEADER
#endif
#include "Inputs/library/kernel.h" // comes first, or not at all
#include "Inputs/library/all.h"

int main(void) {
  int a[40];
  weigh(40, a);
  printf("%d %s %s %s:%d\n", a[39], kernel_file, weight_file, __FILE__, __LINE__);
}
