#include "bindings/flink/collector/report.hpp"

#include <fmt/core.h>

#include <cstring>

#include "forward/wire/capnp.hpp"
// The header above must come first.
#include "bindings/flink/collector/report.capnp.h"

namespace hw::flink {
namespace {

constexpr std::uint32_t kMostSubtasks = 1 << 15;  // as in Flink

std::string copy_of(capnp::Data::Reader data) { return {data.asChars().begin(), data.size()}; }

std::set<std::uint32_t> set_of(capnp::List<std::uint32_t>::Reader list) {
  std::set<std::uint32_t> all;
  for (const std::uint32_t item : list) all.insert(item);
  return all;
}

Hello read_hello(wire::Hello::Reader from) {
  Hello hello{from.getRestoredCheckpoint(), from.getHasCheckpoints(), from.getIsAligned(),
              from.getJobName().cStr()};
  for (const auto declared : from.getStreams()) {
    JobStream stream{declared.getName().cStr(), declared.getKind()};
    for (const auto column : declared.getColumns()) {
      stream.column_names.emplace_back(column.getName().cStr());
      stream.types.push_back(column.getType());
    }
    hello.streams.emplace_back(declared.getId(), std::move(stream));
  }
  hello.operators = set_of(from.getOperators());
  hello.sinks = set_of(from.getSinks());
  return hello;
}

decltype(Report::body) read_body(wire::Report::Reader from) {
  switch (from.which()) {
    case wire::Report::HEARTBEAT:
      return Heartbeat{};
    case wire::Report::HELLO:
      return read_hello(from.getHello());
    case wire::Report::BATCH: {
      const auto batch = from.getBatch();
      return Batch{batch.getWriter(),   batch.getNumber(), batch.getRound(),
                   batch.getClock(),    batch.getOutput(), copy_of(batch.getResults()),
                   batch.getLostFrom(), batch.getLostTo()};
    }
    case wire::Report::COMMIT: {
      const auto commit = from.getCommit();
      return Commit{
          {commit.getWriter(), commit.getThrough(), commit.getConfirmed(), commit.getIsLast()},
          commit.getCheckpoint(),
          commit.getOutput(),
          commit.getIsFinished()};
    }
    case wire::Report::HELD: {
      const auto held = from.getHeld();
      return Held{held.getRound(), copy_of(held.getWords()), held.getIsFinished()};
    }
  }
  throw RefusedReport("the report is of a kind that needs a later headwater command");
}

std::string reply(wire::Reply::Status status, std::string_view reason) {
  capnp::MallocMessageBuilder message(64);
  auto root = message.initRoot<wire::Reply>();
  root.setStatus(status);
  root.setReason(std::string(reason));
  const auto words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().size()};
}

}  // namespace

Report read_report(std::string_view bytes) {
  auto aligned = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  std::memcpy(static_cast<void*>(aligned.begin()), bytes.data(), aligned.asBytes().size());
  try {
    capnp::FlatArrayMessageReader message(aligned, {.traversalLimitInWords = 2 * aligned.size()});
    const auto from = message.getRoot<wire::Report>();
    if (from.getVersion() != 1) {
      throw RefusedReport(fmt::format(
          "the report has version {}, and this headwater command reads 1", from.getVersion()));
    }
    if (from.getSubtask() >= from.getParallelism() || from.getParallelism() > kMostSubtasks) {
      throw RefusedReport("the report is from no possible subtask");
    }
    return {from.getSubmission(),
            {from.getOperator(), from.getSubtask()},
            from.getParallelism(),
            read_body(from)};
  } catch (const kj::Exception& error) {
    throw RefusedReport(fmt::format("the message is no report: {}", error.getDescription().cStr()));
  }
}

std::string stored_reply() { return reply(wire::Reply::Status::STORED, {}); }
std::string unknown_job_reply() { return reply(wire::Reply::Status::UNKNOWN, {}); }
std::string refusal(std::string_view reason) { return reply(wire::Reply::Status::REFUSED, reason); }

}  // namespace hw::flink
