// driver/report/report.h: what was decided for each loop, for people and for tools.
// Everything here is rendered from the loops' verdicts and remarks; nothing looks at the IR.
#pragma once
#include "codegen/codegen.h"
#include "ir/text.h"
#include <stdio.h>

void report_diagnostics(const Unit *unit, int level, FILE *stream);
void report_json(Text *out, const Unit *unit);
void report_html(Text *out, const Unit *unit, const Output *output); // `output` is zeroed if no code was generated

// Each destination is a .json file, an .html file, or a folder that gets one of each.
void report_write_files(const Unit *unit, const Output *output, Strings destinations);
