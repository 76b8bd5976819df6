#include "forward/lookup/input_finder.hpp"

#include <algorithm>

#include "forward/lookup/block_reader.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{24} << 20;
constexpr std::uint32_t kNotFound = UINT32_MAX;

EventPosition end_of(std::size_t segment) { return {segment, EventPosition::kEnd}; }

}  // namespace

// Visits the events of one segment that may name what is still wanted, the latest first.
template <class Visit>
void InputFinder::search_back(EventPosition before, EventPosition until, const WantedInputs& wanted,
                              Visit&& visit) {
  const auto& spans = run_->segments[before.segment].index->spans;
  auto span = std::ranges::upper_bound(spans, before.block, {}, &SegmentIndex::Span::block);
  for (std::uint32_t visited = EventPosition::kEnd; span != spans.begin() && !wanted.is_done();) {
    const auto& [key, block, first, last] = *--span;
    if (block < until.block) return;
    if ((key.kind != SpanKind::inputs && key.kind != SpanKind::expired) || block == visited ||
        !wanted.overlaps({{key.stream, key.partition}, first, last})) {
      continue;
    }
    visited = block;
    const std::vector<Mention>& mentions = contents_of({before.segment, block}).mentions;
    for (auto mention = mentions.rbegin(); mention != mentions.rend(); ++mention) {
      const EventPosition position{before.segment, block, mention->event};
      if (until <= position && position < before) visit(*mention);
    }
  }
}

void InputFinder::locate(const ExplanationCursor& result, EventPosition position) {
  wanted_.clear();
  for (const ExplanationCursor::InputRun& run : result.input_runs()) {
    wanted_.add({run.table->index, run.partition}, run.numbers);
  }
  locations_.assign(result.input_count(), {kNotFound, 0});
  located_blocks_.clear();

  // A segment's snapshot makes it complete, so the others matter only after damage.
  for (std::size_t segment = position.segment + 1; !wanted_.is_done() && segment-- > 0;) {
    search_back(std::min(position, end_of(segment)), {segment}, wanted_,
                [&](const Mention& mention) { note_locations(mention); });
  }
  const auto find_lost = [&] { return std::ranges::find(locations_, kNotFound, &Location::block); };
  if (find_lost() == locations_.end()) return;
  if (position.segment + 1 < run_->segments.size()) locate_in_next_snapshot(position);
  if (find_lost() == locations_.end()) return;

  const InputId lost = wanted_.at(find_lost() - locations_.begin());
  const std::string damage = damage_.empty() ? run_->damage() : damage_;
  fail(Code::corrupt, "{}:{} cannot be explained, as row {} of {} is lost{}{}",
       result.result().stream->name, result.result().number, lost.number, table(lost.stream).name,
       damage.empty() ? "" : ": ", damage);
}

// An expiry crosses an id off unfound: any earlier input with that id is another row.
void InputFinder::note_locations(const Mention& mention) {
  wanted_.cross_off(mention.ids(), [&](std::size_t position, std::uint64_t number) {
    if (!mention.inputs) return;
    if (located_blocks_.empty() || located_blocks_.back() != mention.inputs) {
      located_blocks_.push_back(mention.inputs);
    }
    locations_[position] = {static_cast<std::uint32_t>(located_blocks_.size() - 1),
                            *mention.inputs->row_of(number)};
  });
}

// It has those inputs of which nothing has been said since the result.
void InputFinder::locate_in_next_snapshot(EventPosition position) {
  for (std::size_t i = 0; i < locations_.size(); ++i) {
    wanted_.set_wanted(i, locations_[i].block == kNotFound);
  }
  search_back(end_of(position.segment), position, wanted_, [&](const Mention& mention) {
    wanted_.cross_off(mention.ids(), [](std::size_t, std::uint64_t) {});
  });
  const std::size_t next = position.segment + 1;
  search_back({next, run_->segments[next].index->summary.snapshot_blocks}, {next}, wanted_,
              [&](const Mention& mention) { note_locations(mention); });
}

RowView InputFinder::find(const InputId& id) {
  const Location location = locations_[wanted_.position_of(id)];
  return cells_.row(located_blocks_[location.block], location.row, id.number);
}

std::optional<InputFinder::Found> InputFinder::find_in_segment(const InputId& id,
                                                               std::size_t segment) {
  const auto find_before = [&](EventPosition before) {
    std::optional<Found> found;
    WantedInputs wanted;
    wanted.add({id.stream, id.partition}, {&id.number, 1});
    search_back(before, {segment}, wanted, [&](const Mention& mention) {
      if (!mention.inputs) return;
      wanted.cross_off(mention.ids(), [&](std::size_t, std::uint64_t number) {
        found = {mention.inputs, *mention.inputs->row_of(number)};
      });
    });
    return found;
  };
  std::optional<Found> last = find_before(end_of(segment));
  const std::uint32_t snapshot_blocks = run_->segments[segment].index->summary.snapshot_blocks;
  if (last) last->is_restated = find_before({segment, snapshot_blocks}).has_value();
  return last;
}

// A whole snapshot speaks of all that are live.
std::vector<bool> InputFinder::are_live(std::span<const InputId> ids) {
  std::vector<bool> live(ids.size());
  if (run_->has_ended()) return live;
  std::vector<std::uint64_t> numbers(ids.size());
  std::ranges::transform(ids, numbers.begin(), &InputId::number);
  WantedInputs wanted;
  for (std::size_t first = 0, end = 0; first < ids.size(); first = end) {
    const InputId last{ids[first].stream, ids[first].partition, UINT64_MAX};
    end = std::ranges::upper_bound(ids, last) - ids.begin();
    wanted.add({last.stream, last.partition}, std::span(numbers).subspan(first, end - first));
  }
  for (std::size_t segment = run_->segments.size(); segment-- > 0;) {
    search_back(end_of(segment), {segment}, wanted, [&](const Mention& mention) {
      wanted.cross_off(mention.ids(), [&](std::size_t position, std::uint64_t) {
        live[position] = mention.inputs != nullptr;
      });
    });
    const SegmentIndex& index = *run_->segments[segment].index;
    if (index.summary.has_snapshot != 0 && index.damage.empty() && damage_.empty()) break;
  }
  return live;
}

const InputFinder::Contents& InputFinder::contents_of(EventPosition start) {
  if (const auto known = cached_.find(start); known != cached_.end()) {
    recent_.splice(recent_.begin(), recent_, known->second);
  } else {
    for (; cached_bytes_ > kCacheBytes; recent_.pop_back()) {
      cached_bytes_ -= recent_.back().bytes;
      cached_.erase(recent_.back().start);
    }
    recent_.push_front(read(start));
    cached_bytes_ += recent_.front().bytes;
    cached_[start] = recent_.begin();
  }
  if (!recent_.front().damage.empty()) damage_ = recent_.front().damage;
  return recent_.front();
}

InputFinder::Contents InputFinder::read(EventPosition start) const {
  Contents contents{start, sizeof(Contents)};
  BlockReader reader(run_->segments[start.segment], start.block);
  try {
    reading("some inputs", [&] {
      while (const auto event = reader.next()) {
        Mention mention{reader.position()};
        if (event->is_inputs()) {
          mention.inputs = read_inputs(*event, run_->streams);
          // Some of the blocks may be kept unpacked.
          contents.bytes += mention.inputs->bytes() + mention.inputs->unpacked_bytes() / 8;
        } else if (event->is_expired()) {
          read_expired(*event, run_->streams, mention.expired);
          contents.bytes += sizeof mention + mention.expired.ranges.size() * sizeof(NumberRange);
        } else {
          continue;
        }
        contents.mentions.push_back(std::move(mention));
      }
    });
    contents.damage = reader.damage();
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    contents.damage = error.what();
  }
  return contents;
}

}  // namespace hw
