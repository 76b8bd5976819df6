#pragma once

#include "runtime/plan/plan.hpp"

// The aggregates that need all of a group's values at once.
namespace hw::engine {

const char* percentile_cont(const GroupRows& group, Column& into);
const char* percentile_disc(const GroupRows& group, Column& into);
const char* string_agg(const GroupRows& group, Column& into);

}  // namespace hw::engine
