#include "runtime/pipeline/pipeline.hpp"

// Saving and restoring a pipeline. A checkpoint is the magic, the version, a checksum of all that
// follows it, and then the words of archive.hpp.
namespace hw::engine {
namespace {

constexpr std::string_view kMagic = "HWCHKPNT";
constexpr std::int64_t kVersion = 1;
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
  if (const std::int64_t version = loader.word(); version != kVersion) {
    fail(Code::unsupported,
         "the checkpoint is damaged, or has format version {} and needs a later "
         "Headwater than this, which reads version {}",
         version, kVersion);
  }
  if (static_cast<std::uint64_t>(loader.word()) != checksum(checkpoint.substr(kHeaderBytes))) {
    fail(Code::corrupt, "the checkpoint is damaged: its checksum does not match");
  }
}

}  // namespace

std::optional<Buffer<char>> Pipeline::save(std::string_view positions) {
  if (!catch_up() || !dataflow_.can_save()) return std::nullopt;
  Saver saver(context_.ancestry);
  saver.output().append(kMagic);
  saver(kVersion, 0, sql_hash_, checksum(shape_of(plan_)), context_.settings.mode);
  saver.bytes(positions);
  is_working_ = true;
  if (context_.reporter) {
    start_logging();
    context_.reporter->send_calls();
    const FeedPosition position = context_.reporter->outlet().checkpoint();
    saver.array<std::uint8_t>(position.run);
    saver(position.sequence, context_.pull_limit);
    context_.reporter->save(saver);
  }
  dataflow_.save(saver);
  is_working_ = false;
  Buffer<char>& bytes = saver.output();
  const std::uint64_t sum = checksum({&bytes[kHeaderBytes], bytes.size() - kHeaderBytes});
  std::memcpy(&bytes[kChecksumAt], &sum, sizeof sum);
  return std::move(bytes);
}

std::string Pipeline::restore(std::string_view checkpoint) {
  if (!is_fresh_ || log_) fail(Code::out_of_order, "only a pipeline that is new can be restored");
  Buffer<char> aligned;
  aligned.append(checkpoint);
  Loader loader({aligned.data(), aligned.size()}, context_.ancestry);
  check_header(checkpoint, loader);
  if (static_cast<std::uint64_t>(loader.word()) != sql_hash_) {
    fail(Code::invalid_argument, "the query has changed since the checkpoint was made");
  }
  if (static_cast<std::uint64_t>(loader.word()) != checksum(shape_of(plan_))) {
    fail(Code::invalid_argument,
         "the query's plan is not the checkpoint's: have the types of its functions changed?");
  }
  constexpr const char* kModes[] = {"off", "backward", "forward"};
  if (const std::size_t mode = loader.count(2); static_cast<Mode>(mode) != context_.settings.mode) {
    fail(Code::invalid_argument, "the checkpoint was made with provenance {}", kModes[mode]);
  }
  std::string positions(loader.bytes());

  is_working_ = true;
  FeedPosition position;
  if (context_.reporter) {
    std::ranges::copy(loader.array<std::uint8_t>(position.run.size()), position.run.begin());
    loader(position.sequence, context_.pull_limit);
    context_.reporter->load(loader);
  }
  dataflow_.load(loader);
  loader.finish();
  for (Table* table : dataflow_.tables()) {
    for (Table::Partition& partition : table->partitions()) {
      Source& source = sources_.emplace_back(Source{table, partition.number(), &partition});
      source.was_closed_by_caller = source.is_closed();
    }
  }
  if (context_.reporter) context_.reporter->outlet().resume(position);
  recovery_.emplace();
  is_fresh_ = is_working_ = false;
  return positions;
}

}  // namespace hw::engine
