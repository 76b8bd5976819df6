// Headwater for C++20: owners and views over headwater.h, whose comments hold here too.
//
//   headwater::Pipeline pipeline(sql);
//   const auto readings = pipeline.open_source("readings");
//   pipeline.push(readings, {now, 17, 0.25});
//   while (const auto results = pipeline.pull()) {
//     const auto why = pipeline.why(0);
//     for (const headwater::Row input : why.inputs()) std::puts(input.id().c_str());
//   }
//
// A call that fails throws headwater::Error. Owners can be moved but not copied. Views are cheap to
// copy, are valid as long as the C struct behind them, and give that struct through `->` and `*`.
//
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include "headwater/answers.hpp"
#include "headwater/base.hpp"
#include "headwater/change.hpp"
#include "headwater/feed.hpp"
#include "headwater/journal.hpp"
#include "headwater/log.hpp"
#include "headwater/options.hpp"
#include "headwater/pipeline.hpp"
#include "headwater/printer.hpp"
#include "headwater/rows.hpp"
#include "headwater/tracker.hpp"
