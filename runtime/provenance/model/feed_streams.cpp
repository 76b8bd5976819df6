#include "runtime/provenance/model/feed_streams.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"

namespace hw {

void FeedStreams::change_to(std::span<const Stream> planned) {
  indices_.clear();
  for (Stream stream : planned) {
    for (stream.index = 0; stream.index < declared_.size(); ++stream.index) {
      if (declared_[stream.index] == stream) break;
    }
    if (stream.index == kMaxStreams) {
      fail(Code::limit, "the run's queries have had {} tables and views; start a new run",
           kMaxStreams);
    }
    indices_.push_back(stream.index);
    if (stream.index == declared_.size()) declared_.push_back(std::move(stream));
  }
}

void FeedStreams::save(WordWriter& writer) const {
  writer(are_as_planned() ? 0 : declared_.size());
  if (are_as_planned()) return;
  for (const Stream& stream : declared_) {
    writer(stream.name, stream.kind, stream.time_column + 1, stream.columns.size());
    for (const auto& [name, type, digits] : stream.columns)
      writer(name, type, digits.precision, digits.scale);
  }
}

void FeedStreams::load(WordReader& reader, std::span<const Stream> planned) {
  const std::size_t count = reader.count(kMaxStreams);
  if (count == 0) return;
  declared_.clear();
  for (std::uint32_t index = 0; index < count; ++index) {
    Stream& stream = declared_.emplace_back(Stream{index, std::string(reader.bytes())});
    stream.kind =
        static_cast<StreamKind>(reader.count(static_cast<std::size_t>(StreamKind::output)));
    stream.time_column = static_cast<std::int32_t>(reader.count(kMaxColumns)) - 1;
    stream.columns.resize(reader.count(kMaxColumns));
    for (auto& [name, type, digits] : stream.columns) {
      name = reader.bytes();
      type = static_cast<Type>(reader.count(static_cast<std::size_t>(Type::decimal)));
      reader(digits.precision, digits.scale);
    }
  }
  change_to(planned);
  WordReader::expect(declared_.size() == count);
}

}  // namespace hw
