// driver/report/messages.h: errors and warnings in Clang's form, on standard error.
#pragma once
#include "ir/unit.h"

void messages_print(const Unit *unit, bool warnings_are_errors);
