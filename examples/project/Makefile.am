bin_PROGRAMS = main
main_SOURCES = main.c stats.c stats.h
