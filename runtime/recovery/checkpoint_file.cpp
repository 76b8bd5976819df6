#include "runtime/recovery/checkpoint_file.hpp"

namespace hw::engine {
namespace {

constexpr CheckpointHeader kHeader{"HWCHKPNT", kCheckpointVersion};

// State is saved operator by operator, so it fits only the same operators.
std::string shape_of(const plan::Plan& plan) {
  std::string shape;
  for (const plan::PlanNode& node : plan.nodes) {
    shape += fmt::format("{} {} {}:", static_cast<int>(plan::tag_of(node.operation)), node.stream,
                         node.makes_steps);
    for (const std::size_t input : node.inputs) shape += fmt::format(" {}", input);
    for (const Type type : node.types) shape += fmt::format(" {}", type_name(type));
    shape += ';';
  }
  return shape;
}

// A checkpoint belongs to one text in one dialect.
std::uint64_t hash_of(const sql::QueryText& query) {
  return checksum(query.dialect == sql::Dialect::flink ? "flink:" + query.sql : query.sql);
}

}  // namespace

CheckpointQuery query_of_checkpoint(std::string_view checkpoint) {
  WordReader reader(checkpoint);
  const std::int64_t version = kHeader.read(checkpoint, reader);
  reader.word();
  reader.word();
  const auto mode = static_cast<Mode>(reader.count(2));
  if (version < 3) return {mode, std::nullopt};
  reader.bytes();
  RunHistory history;
  history.load(reader);
  return {mode, std::move(history.query)};
}

Buffer<char> save_checkpoint(Executor& executor, std::string_view positions) {
  Context& context = executor.context();
  Saver saver(context.ancestry);
  kHeader.begin(saver);
  saver(hash_of(executor.history.query), checksum(shape_of(executor.plan())),
        context.settings.mode);
  saver.bytes(positions);
  executor.history.save(saver);
  executor.change([&] {
    if (executor.recorder) executor.recorder->sync();
    if (context.reporter) {
      executor.start_logging();
      context.reporter->send_calls();
      const FeedPosition position = context.reporter->outlet().checkpoint();
      saver.array<std::uint8_t>(position.run);
      saver(position.sequence, context.pull_limit);
      context.reporter->save(saver);
    }
    executor.dataflow().save(saver);
  });
  return CheckpointHeader::finish(saver);
}

std::string load_checkpoint(Executor& executor, std::string_view checkpoint) {
  Context& context = executor.context();
  Buffer<char> aligned;
  aligned.append(checkpoint);
  Loader loader({aligned.data(), aligned.size()}, context.ancestry);
  loader.version = kHeader.read(checkpoint, loader);
  if (static_cast<std::uint64_t>(loader.word()) != hash_of(executor.history.query)) {
    fail(Code::invalid_argument,
         "the query has changed since the checkpoint was made; to go on with the new one, change "
         "the run (--changed)");
  }
  if (static_cast<std::uint64_t>(loader.word()) != checksum(shape_of(executor.plan()))) {
    fail(Code::invalid_argument,
         "the query's plan is not the checkpoint's: have the types of its functions changed?");
  }
  expect_mode(static_cast<Mode>(loader.count(2)), context.settings.mode);
  std::string positions(loader.bytes());

  executor.change([&] {
    if (loader.version >= 3) executor.history.load(loader);
    FeedPosition position;
    if (context.reporter) {
      std::ranges::copy(loader.array<std::uint8_t>(position.run.size()), position.run.begin());
      loader(position.sequence, context.pull_limit);
      context.reporter->load(loader);
    }
    executor.dataflow().load(loader);
    loader.finish();
    executor.adopt_partitions();
    if (context.reporter) context.reporter->outlet().resume(position);
    context.is_replaying = true;
    context.replays_version_1 = loader.version == 1;
  });
  return positions;
}

}  // namespace hw::engine
