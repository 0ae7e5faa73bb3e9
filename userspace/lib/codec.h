// SPDX-License-Identifier: GPL-2.0
// Between JSON, as family.h describes it, and netlink attributes.
#pragma once

#include "rxeplus/family.h"
#include "rxeplus/spec.h"

namespace rxeplus {

inline constexpr unsigned priority_count = 8;

// Refuses what an attribute cannot carry. Ranges are left to the kernel.
void encode(Message& message, spec::Attributes known, const Json& object);
// Skips attributes that are not in `known`: the kernel may be newer.
Json decode(const std::vector<const nlattr*>& attributes, spec::Attributes known);

}  // namespace rxeplus
