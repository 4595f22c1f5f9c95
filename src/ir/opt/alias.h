// Which accesses may touch the same cells. A survey may be NULL.
#pragma once

#include "ir/opt/pass.h"

// The address of a symbol or a slot that an address is a sum with, or NULL.
const SsaValue *base_of(const SsaValue *address);

Regions regions_at(const Survey *survey, const SsaValue *address);

// By any value: an access, a call or another.
Regions regions_read(const Survey *survey, const SsaValue *value);
Regions regions_written(const Survey *survey, const SsaValue *value);

bool may_overlap(const Optimizer *o, const SsaValue *access, const SsaValue *other);

// Whether an access is sure to lie within a slot or the module's data.
bool is_within_object(const Optimizer *o, const SsaValue *access);

// Whether it must happen just as it is written: it is volatile, or may be a device's.
bool is_delicate(const SsaValue *access);

// What a load from a constant address gives before anything is stored, or NULL.
SsaValue *initial_value(const Optimizer *o, const SsaValue *address, SsaAccess access, int bits);
