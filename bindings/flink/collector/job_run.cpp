#include "bindings/flink/collector/job_run.hpp"

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/flink/collector/result_emitter.hpp"

namespace hw::flink {
namespace {

using connectors::say;

constexpr std::int64_t kVersion = 1;

}  // namespace

void JobRun::begin(const Hello& hello) {
  for (const auto& [id, stream] : hello.streams) streams_.source(*tracker_, id, 0);
  has_begun_ = true;
  live_.forget_rounds();
  last_round_ = 0;
}

void JobRun::add(const Batch& batch, std::uint64_t checkpoint) {
  last_checkpoint_ = std::max(last_checkpoint_, checkpoint);
  const JobStream* output = streams_.find(batch.output);
  if (output == nullptr || batch.results.empty()) {
    return add_gap(batch.output, batch.lost_from, batch.lost_to);
  }
  const auto give_up = [&](const std::exception& error) {
    say(fmt::format("a batch of {} cannot be read: {}", output->name, error.what()));
    add_gap(batch.output);
  };
  try {
    ResultEmitter(*tracker_, streams_, live_, batch.output, batch.round)
        .emit(batch.results, time_of(batch.clock).value_or(headwater::Time()));
  } catch (const MalformedNodes& error) {
    give_up(error);
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_INVALID_ARGUMENT && error.code() != HEADWATER_LIMIT) throw;
    give_up(error);
  }
}

void JobRun::add_gap(std::uint32_t output, std::int64_t from, std::int64_t to) {
  const JobStream* stream = streams_.find(output);
  if (stream == nullptr) return say("results of an earlier job's sink are not in this journal");
  say(fmt::format("there may be a gap in the results of {}", stream->name));
  tracker_->missing(streams_.source(*tracker_, output, 0),
                    time_of(from).value_or(headwater::kNoTime),
                    time_of(to).value_or(headwater::kNoTime));
}

// An input that is in flight between operators is in no state. Where that can happen in a round,
// an input must be absent from two in a row.
void JobRun::end_round(const HeldInputs& held, std::uint64_t round, bool is_aligned) {
  if (round <= last_round_) return;
  live_.expire(held, round, is_aligned ? round : last_round_);
  last_round_ = round;
}

void JobRun::mark_ended() {
  live_.clear();
  has_ended_ = true;
}

void JobRun::finish() { tracker_->finish(); }

headwater::Checkpoint JobRun::save(std::string_view rest) {
  WordWriter writer;
  writer(kVersion, has_begun_, has_ended_, last_checkpoint_);
  writer.bytes(rest);
  const std::vector<headwater::Handle> handles = live_.save(writer);
  return tracker_->save(handles, {writer.output().data(), writer.output().size()});
}

std::string_view JobRun::restore(std::string_view checkpoint) {
  headwater::Tracker::Restored restored = tracker_->restore(checkpoint);
  WordReader reader(restored.positions);
  if (reader.word() != kVersion) connectors::fail("it needs a later Headwater than this");
  reader(has_begun_, has_ended_, last_checkpoint_);
  const std::string_view rest = reader.bytes();
  live_.load(reader, std::move(restored.handles));
  return rest;
}

}  // namespace hw::flink
