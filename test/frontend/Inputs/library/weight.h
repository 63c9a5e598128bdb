#pragma once

static inline int weight(int i) { return i % 7; }
static const char *const weight_file = __FILE__;
