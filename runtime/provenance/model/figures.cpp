#include "runtime/provenance/model/figures.hpp"

namespace hw {

Figures Figures::of(const FigureSource& source) {
  Figures copy;
  std::vector<std::string> names = source.streams();
  names.emplace_back();
  for (const std::string& name : names) {
    auto& own = copy.by_stream[name];
    for (std::uint32_t number = 1; Stat{number} <= kLastStat; ++number) {
      if (const auto value = source.find(name, Stat{number})) own[Stat{number}] = *value;
    }
  }
  return copy;
}

std::vector<std::string> Figures::streams() const {
  std::vector<std::string> names;
  for (const auto& [name, own] : by_stream) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

std::optional<std::int64_t> Figures::find(std::string_view stream, Stat stat) const {
  const auto own = by_stream.find(stream);
  if (own == by_stream.end()) return std::nullopt;
  const auto figure = own->second.find(stat);
  return figure == own->second.end() ? std::nullopt : std::optional(figure->second);
}

}  // namespace hw
