// Profiles: exactly where a run's instructions and cycles went. A profiled run is interpreted.
#pragma once

#include "sim/sim.h"

typedef struct Profile Profile;

// Call it before the first run. `sources` are those that the program was built from.
Profile *sim_start_profile(Sim *sim, const Sources *sources);

// Call it after the last run, and before the profile is written.
void profile_finish(Profile *profile);

// For people: the costliest functions and lines, and the forms that never ran.
void profile_write_tables(const Profile *profile, Writer *out);

// Every instruction and call, for callgrind_annotate and KCachegrind. Paths start from `folder`.
void profile_write_callgrind(const Profile *profile, const char *folder, Writer *out);
