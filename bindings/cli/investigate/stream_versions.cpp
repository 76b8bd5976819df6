#include "bindings/cli/investigate/stream_versions.hpp"

#include <algorithm>

namespace hw::cli {
namespace {

bool is_same(const headwater_field& a, const headwater_field& b) {
  return a.type == b.type && a.reserved == b.reserved &&
         headwater::view(a.name) == headwater::view(b.name);
}

}  // namespace

const StreamVersions::Version& StreamVersions::add(headwater::Stream stream) {
  const auto is_at = [&](std::size_t place, const headwater_field& column) {
    return is_same(columns_[place], column);
  };
  for (const Version& known : versions_) {
    if (known.time_column == stream->time_column &&
        std::ranges::equal(known.places, stream.columns(), is_at)) {
      return known;
    }
  }
  Version added{versions_.size(), {}, stream->time_column};
  for (const headwater_field& column : stream.columns()) {
    added.places.push_back(place_of(column, added));
  }
  return versions_.emplace_back(std::move(added));
}

std::size_t StreamVersions::place_of(const headwater_field& column, const Version& version) {
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    if (is_same(columns_[place], column) && std::ranges::count(version.places, place) == 0) {
      return place;
    }
  }
  const std::string& name = names_.emplace_back(headwater::view(column.name));
  columns_.push_back({headwater::text(name), column.type, column.reserved});
  return columns_.size() - 1;
}

}  // namespace hw::cli
