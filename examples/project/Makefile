# make CC=prange-cc
CFLAGS = -O2 -MMD

main: main.o stats.o

-include main.d stats.d
