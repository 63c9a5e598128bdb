// driver/report/html.c: one self-contained page.
#include "driver/report/report.h"

void report_html(Text *out, const Unit *unit, const Output *output) { (void)out, (void)unit, (void)output; }
