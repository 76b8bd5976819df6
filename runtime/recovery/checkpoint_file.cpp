#include "runtime/recovery/checkpoint_file.hpp"

namespace hw::engine {
namespace {

constexpr std::string_view kMagic = "HWCHKPNT";
constexpr std::int64_t kVersion = 2;
constexpr std::size_t kChecksumAt = 16;
constexpr std::size_t kHeaderBytes = 24;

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

void check_header(std::string_view checkpoint, Loader& loader) {
  if (checkpoint.size() < kHeaderBytes || !checkpoint.starts_with(kMagic)) {
    fail(Code::corrupt, "this is not a Headwater checkpoint, or it is damaged at its start");
  }
  loader.word();
  loader.version = loader.word();
  if (loader.version < 1 || loader.version > kVersion) {
    fail(Code::unsupported,
         "the checkpoint is damaged, or has format version {} and needs a later "
         "Headwater than this, which reads up to version {}",
         loader.version, kVersion);
  }
  if (static_cast<std::uint64_t>(loader.word()) != checksum(checkpoint.substr(kHeaderBytes))) {
    fail(Code::corrupt, "the checkpoint is damaged: its checksum does not match");
  }
}

}  // namespace

Buffer<char> save_checkpoint(Executor& executor, std::uint64_t sql_hash,
                             std::string_view positions) {
  Context& context = executor.context();
  Saver saver(context.ancestry);
  saver.output().append(kMagic);
  saver(kVersion, 0, sql_hash, checksum(shape_of(executor.plan())), context.settings.mode);
  saver.bytes(positions);
  executor.change([&] {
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
  Buffer<char>& bytes = saver.output();
  const std::uint64_t sum = checksum({&bytes[kHeaderBytes], bytes.size() - kHeaderBytes});
  std::memcpy(&bytes[kChecksumAt], &sum, sizeof sum);
  return std::move(bytes);
}

std::string load_checkpoint(Executor& executor, std::uint64_t sql_hash,
                            std::string_view checkpoint) {
  Context& context = executor.context();
  Buffer<char> aligned;
  aligned.append(checkpoint);
  Loader loader({aligned.data(), aligned.size()}, context.ancestry);
  check_header(checkpoint, loader);
  if (static_cast<std::uint64_t>(loader.word()) != sql_hash) {
    fail(Code::invalid_argument, "the query has changed since the checkpoint was made");
  }
  if (static_cast<std::uint64_t>(loader.word()) != checksum(shape_of(executor.plan()))) {
    fail(Code::invalid_argument,
         "the query's plan is not the checkpoint's: have the types of its functions changed?");
  }
  constexpr const char* kModes[] = {"off", "backward", "forward"};
  if (const std::size_t mode = loader.count(2); static_cast<Mode>(mode) != context.settings.mode) {
    fail(Code::invalid_argument, "the checkpoint was made with provenance {}", kModes[mode]);
  }
  std::string positions(loader.bytes());

  executor.change([&] {
    FeedPosition position;
    if (context.reporter) {
      std::ranges::copy(loader.array<std::uint8_t>(position.run.size()), position.run.begin());
      loader(position.sequence, context.pull_limit);
      context.reporter->load(loader);
    }
    executor.dataflow().load(loader);
    loader.finish();
    for (Table* table : executor.dataflow().tables()) {
      for (Table::Partition& partition : table->partitions()) {
        Source& source =
            executor.sources().emplace_back(Source{table, partition.number(), &partition});
        source.was_closed_by_caller = source.is_closed();
      }
    }
    if (context.reporter) context.reporter->outlet().resume(position);
    context.is_replaying = true;
    context.replays_version_1 = loader.version == 1;
  });
  return positions;
}

}  // namespace hw::engine
