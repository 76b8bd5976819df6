#pragma once

#include "forward/recording/recording.hpp"
#include "runtime/questions/column_sampler.hpp"
#include "runtime/questions/findings.hpp"
#include "runtime/questions/summary.hpp"

// The questions that a recording answers by running some of its parts again. Each throws
// Code::not_found or Code::corrupt if it does not cover them.
namespace hw {

questions::Answer why_not(const Recording& recording, const UserFunctions& functions,
                          std::string_view view, std::string_view condition, std::size_t most_rows);

// `query` is the one that gave the result whose inputs these are.
std::vector<questions::Trait> find_traits(const Recording& recording, const sql::BoundQuery& query,
                                          const std::vector<questions::TableInputs>& tables);

// It is content with as much of those times as is recorded.
questions::Sample sample_column(const Recording& recording, const UserFunctions& functions,
                                std::string table, std::string column, TimeRange times,
                                std::size_t most_rows);

}  // namespace hw
