// The module for Confluent's schema registry.

#include <simdjson.h>

#include <future>
#include <set>
#include <unordered_map>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/inbox.hpp"
#include "bindings/connectors/bus/registry/avro_decoder.hpp"
#include "bindings/connectors/bus/registry/http_client.hpp"
#include "bindings/connectors/bus/schema_registry.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kMostKept = 4096;
constexpr std::size_t kMostReferences = 256;
constexpr std::chrono::seconds kUnknownFor{5};
// The API's codes for a subject, a version or a schema that is not there.
constexpr std::int64_t kFirstMissingCode = 40401, kLastMissingCode = 40403;

// The registry has answered that it lacks something.
class Missing : public std::exception {};

struct Registered {
  std::string type;  // empty if it is missing
  std::string text;
  std::vector<std::string> references;
};

// Gets one schema and those that it refers to, however long that takes.
class SchemaRequest {
 public:
  SchemaRequest(Link& link, HttpClient& http) : link_(link), http_(http) {}

  Registered get(std::uint32_t id) {
    try {
      Registered schema = get(fmt::format("/schemas/ids/{}", id));
      schema.references = std::move(references_);
      return schema;
    } catch (const Missing&) {
      return {};
    }
  }

 private:
  Registered get(const std::string& path) {
    const HttpClient::Answer answer = link_.persist([&] { return http_.get(path); });
    try {
      simdjson::dom::parser parser;
      const simdjson::dom::element json = parser.parse(answer.body);
      if (answer.status == 200) return read(json);
      const std::int64_t code = json["error_code"];
      if (code >= kFirstMissingCode && code <= kLastMissingCode) throw Missing();
    } catch (const simdjson::simdjson_error&) {  // NOLINT(bugprone-empty-catch): it fails below
    }
    link_.fail(fmt::format("the answer to {}, with status {}, is not a schema registry's", path,
                           answer.status));
  }

  Registered read(simdjson::dom::element json) {
    std::string_view type;
    if (json["schemaType"].get(type) != simdjson::SUCCESS) type = "AVRO";
    simdjson::dom::array references;
    if (type == "AVRO" && json["references"].get(references) == simdjson::SUCCESS) {
      for (const simdjson::dom::element reference : references) add(reference);
    }
    return {std::string(type), std::string(std::string_view(json["schema"]))};
  }

  void add(simdjson::dom::element reference) {
    if (!names_.emplace(std::string_view(reference["name"])).second) return;
    if (names_.size() > kMostReferences) {
      link_.fail(fmt::format("a schema has more references than the limit of {}", kMostReferences));
    }
    const std::string subject{std::string_view(reference["subject"])};
    const std::int64_t version = reference["version"];
    Registered schema =
        get(fmt::format("/subjects/{}/versions/{}", http_.escape(subject), version));
    references_.push_back(std::move(schema.text));
  }

  Link& link_;
  HttpClient& http_;
  std::set<std::string> names_;
  std::vector<std::string> references_;
};

class Registry final : public SchemaRegistry {
 public:
  Registry(const BusAddress& address, const Host& host) : link_(address, host), http_(link_) {}

  ~Registry() override {
    link_.close();
    if (asker_.joinable()) asker_.join();
  }

  Outcome decode(std::string_view framed, std::string& text) override {
    std::uint32_t id = 0;
    for (const unsigned char byte : framed.substr(1, 4)) id = id << 8 | byte;
    const Schema* schema = find(id);
    if (schema == nullptr) return Outcome::waiting;
    if (!schema->problem.empty()) {
      text = schema->problem;
      return Outcome::malformed;
    }
    framed.remove_prefix(kFramingBytes);
    try {
      schema->avro ? schema->avro->decode(framed, text) : static_cast<void>(text = framed);
    } catch (const AvroError& error) {
      text = fmt::format("not valid Avro of schema {}: {}", id, error.what());
      return Outcome::malformed;
    }
    return Outcome::decoded;
  }

  int descriptor() const override { return bell_.descriptor(); }

 private:
  // With neither a decoder nor a problem, its data is JSON.
  struct Schema {
    std::unique_ptr<AvroDecoder> avro;
    std::string problem;
    std::optional<Link::Clock::time_point> ask_again_at;
  };

  const Schema* find(std::uint32_t id) {
    if (answer_.valid() && answer_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      asker_.join();
      bell_.clear();
      if (schemas_.size() >= kMostKept) schemas_.clear();
      const Schema& schema = schemas_[asked_] = prepare(asked_, answer_.get());
      if (asked_ == id) return &schema;
    }
    if (const auto found = schemas_.find(id); found != schemas_.end()) {
      const auto& again = found->second.ask_again_at;
      if (!again || Link::Clock::now() < *again) return &found->second;
    }
    if (!answer_.valid()) ask(id);
    return nullptr;
  }

  void ask(std::uint32_t id) {
    std::packaged_task<Registered()> task(
        [this, id] { return SchemaRequest(link_, http_).get(id); });
    asked_ = id;
    answer_ = task.get_future();
    asker_ = std::thread([this, task = std::move(task)]() mutable {
      task();
      bell_.ring();
    });
  }

  static Schema prepare(std::uint32_t id, const Registered& registered) {
    Schema schema;
    if (registered.type.empty()) {
      schema.problem = fmt::format("the registry has no schema {}, or lacks one of its parts", id);
      schema.ask_again_at = Link::Clock::now() + kUnknownFor;
    } else if (registered.type == "AVRO") {
      try {
        schema.avro =
            std::make_unique<AvroDecoder>(AvroSchema(registered.text, registered.references));
      } catch (const AvroError& error) {
        schema.problem = fmt::format("schema {} cannot be used: {}", id, error.what());
      }
    } else if (registered.type != "JSON") {
      schema.problem = fmt::format("schema {} is {}, not Avro or JSON", id, registered.type);
    }
    return schema;
  }

  Link link_;
  HttpClient http_;
  Bell bell_;
  std::unordered_map<std::uint32_t, Schema> schemas_;
  std::uint32_t asked_ = 0;
  std::future<Registered> answer_;
  std::thread asker_;
};

}  // namespace
}  // namespace hw::connectors

hw::connectors::SchemaRegistry* headwater_schema_registry_1(
    const hw::connectors::BusAddress& address, const hw::connectors::Host& host) {
  return new hw::connectors::Registry(address, host);
}
