#include "sum.h"
#include <stdio.h>

int main(void) {
  printf("total %ld\n", sum(700000));
  return 0;
}
