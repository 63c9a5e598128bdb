// driver/launch/job.h: one C source of a build step, from finding out whether it concerns prange to its object file.
#pragma once
#include "driver/launch/toolchain.h"

// The user's own command must see to this source. No compiler exits with this status.
enum { JOB_LEFT_AS_WRITTEN = 99 };

// Returns 0 once the job's product is made, JOB_LEFT_AS_WRITTEN, or the exit status of what failed.
int job_run(const Job *job);
