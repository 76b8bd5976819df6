#pragma once

#include <headwater.h>

#include "capi/src/guard.hpp"
#include "runtime/provenance/model/figures.hpp"

namespace hw::capi {

static_assert(Stat{HEADWATER_REPLAYING} == Stat::replaying &&
              Stat{HEADWATER_RESULTS} == Stat::results && Stat{HEADWATER_NOTED_AT} == kLastStat);

inline Stat stat_of(headwater_stat stat) {
  if (stat == HEADWATER_TRIMMED)
    fail(Code::not_found, "only a journal's run, as a whole, has statistic {}", stat);
  if (stat == 0 || Stat{stat} > kLastStat)
    fail(Code::invalid_argument, "{} is not a statistic", stat);
  return Stat{stat};
}

// `owner` is such as "the feed".
inline std::int64_t required_figure(std::optional<std::int64_t> figure, std::string_view owner,
                                    std::string_view stream, headwater_stat stat) {
  if (figure) return *figure;
  if (stream.empty()) fail(Code::not_found, "{} as a whole has no statistic {}", owner, stat);
  fail(Code::not_found, "{} has no statistic {} for '{}'", owner, stat, stream);
}

inline std::int64_t figure_in(const FigureSource& source, std::string_view owner,
                              headwater_text stream, headwater_stat stat) {
  const std::string_view name = text_of(stream, "stream");
  return required_figure(source.find(name, stat_of(stat)), owner, name, stat);
}

}  // namespace hw::capi
