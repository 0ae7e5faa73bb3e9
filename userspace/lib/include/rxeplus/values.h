// SPDX-License-Identifier: GPL-2.0
// One attribute's value as a user reads and types it.
#pragma once

#include "rxeplus/family.h"
#include "rxeplus/spec.h"

#include <string>
#include <string_view>

namespace rxeplus {

// Checked against the spec's range. A map's unnamed entries come from
// `current`, or are the defaults if that is null.
Json parse_value(const spec::Attribute& attribute, std::string_view text, const Json& current);
// What parse_value() reads back as the same value.
std::string format_value(const spec::Attribute& attribute, const Json& value);
// What parse_value() accepts, for help and refusals: "100ns..10s".
std::string value_syntax(const spec::Attribute& attribute);

}  // namespace rxeplus
