struct shape { double scale; struct shape *next; };
double offset;
static const double steps[] = {1, 2, 4};

static double step(int i) { return steps[i % 3]; }
double measure(const struct shape *shape, int i) { return shape->scale * step(i) + offset; }
