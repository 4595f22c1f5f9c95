// What a machine's screens show.
#pragma once

#include "sim/sim.h"

// Writes a PNG file, and leaves the machine as it is. Returns false if it reported an error.
bool sim_write_picture(Sim *sim, Diags *diags, const Picture *picture, Writer *out);
